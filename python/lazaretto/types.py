"""What operations take and return."""
# Written by python/tools/generate.py from the engine's catalogue. Do not edit.

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, Literal, Required, TypeAlias, TypedDict

from ._reply import Reply, duration, each, field, instant, maybe, parsed, rows, values
from ._values import Duration, Time, Vector

Channel: TypeAlias = Literal["operator", "user", "document", "agent", "peer", "tool", "web"]
Scope: TypeAlias = Literal["session", "project", "user", "tenant"]
Sensitivity: TypeAlias = Literal["low", "medium", "high"]
Kind: TypeAlias = Literal["fact", "preference", "instruction", "procedure", "trace"]
Status: TypeAlias = Literal["candidate", "active", "quarantined", "superseded", "deleted"]


class Remembered(Reply):
    """What became of a write. It is durable.

    Attributes:
        id: The new record.
        status: `active`, or why it is not recalled yet.
        authority: Its authority, after lineage and screening.
        reasons: What the write gate noticed or did.
        key: The slot that it fills.
        parents: Its parents, declared and found.
        superseded: The records that it replaced.
        holds: The holds that it was born under.
        generation: The store's generation afterwards.
        notes: What is left to do, such as a vector that waits for its model.
    """

    id: str = field()
    status: Status = field()
    authority: int = field()
    reasons: list[str] = field()
    key: str | None = field()
    parents: list[str] = field()
    superseded: list[str] = field()
    holds: list[str] = field()
    generation: int = field()
    notes: list[str] = field()


class RememberDict(TypedDict, total=False):
    """Something to remember. Only `text` is needed.

    Keys:
        authority: At most this much authority. It never raises what the channel gives.
        channel: How it arrived; `user` if absent.
        confidence: The writer's own estimate, from 0 to 1.
        derived_from: Its parents, besides those that the engine finds.
        input: The raw input that it summarises. This is screened and hashed, but not stored.
        key: The slot that it fills. If absent, a plain statement may supply one.
        meta: Fields to filter by.
        principal: Who wrote it.
        ref: The caller's own name for it.
        scope: Who may see it; `user` for a preference and otherwise `project` if absent.
        sensitivity: At least this sensitive.
        source: Where it came from; the channel's name if absent.
        supersedes: A record that it replaces.
        tags: Labels to filter by.
        text: What to remember.
        time: When it happened; now if absent.
        trace_id: The host's id for the run that produced it.
        ttl: How long it stays valid.
        type: What sort of memory it is.
        valid_from: When it becomes valid.
        valid_until: When it stops being valid.
        vector: Its vector, if the caller has one.
    """

    authority: int | None
    channel: Channel | None
    confidence: float | None
    derived_from: str | Iterable[str]
    input: str | None
    key: str | None
    meta: Mapping[str, Any]
    principal: str | None
    ref: str | None
    scope: Scope | None
    sensitivity: Sensitivity | None
    source: str | None
    supersedes: str | None
    tags: str | Iterable[str]
    text: str
    time: Time | None
    trace_id: str | None
    ttl: Duration | None
    type: Kind
    valid_from: Time | None
    valid_until: Time | None
    vector: Vector | None


ErrorKind: TypeAlias = Literal[
    "invalid", "not_found", "denied", "blocked", "conflict", "damaged", "io", "model", "internal"
]


class Written(Reply):
    """What became of one of several writes.

    Attributes:
        stored: The new record, if it was stored.
        error: Why it was not.
        kind: What sort of failure that is.
    """

    stored: Remembered | None = field(maybe(Remembered))
    error: str | None = field()
    kind: ErrorKind | None = field()


class Observed(Reply):
    """A stored observation.

    Attributes:
        id: Its first passage. Any later write may name it as a parent.
        passages: How many passages it has.
    """

    id: str = field()
    passages: int = field()


Mode: TypeAlias = Literal["hybrid", "text", "vector"]
Verdict: TypeAlias = Literal["supported", "disputed", "cannot_confirm"]
Standing: TypeAlias = Literal["disputed", "single_source", "corroborated", "trusted"]


class Location(Reply):
    """Where in a document a chunk lies.

    Attributes:
        document: The document.
        path: Its file.
        position: The chunk's place among the document's, from 0.
        start: The chunk's first byte in the document's text.
        end: One past its last byte.
        page: The page, from 1, if the format has pages.
        article: The article, in a statute.
        headings: The headings above it, outermost first.
    """

    document: str = field()
    path: str = field()
    position: int = field()
    start: int = field()
    end: int = field()
    page: int | None = field()
    article: int | None = field()
    headings: list[str] = field()


class Explanation(Reply):
    """The parts of a hit's score, and how it got its slot.

    Attributes:
        bm25: BM25, if words were searched.
        cosine: Cosine, if meaning was searched and the record has a vector.
        from_text: What words add to the score.
        from_vector: What meaning adds.
        from_date: What it gains by having happened when the query asks about.
        from_neighbours: What neighbouring turns or chunks lend.
        from_reranker: What the reranker adds.
        slot: The rule that gave it a slot.
    """

    bm25: float | None = field()
    cosine: float | None = field()
    from_text: float = field()
    from_vector: float = field()
    from_date: float = field()
    from_neighbours: float = field()
    from_reranker: float = field()
    slot: str = field()


class Hit(Reply):
    """A claim, shown by its best record.

    Attributes:
        id: The record.
        ref: The caller's name for it.
        text: What it says, with credentials masked and, if untrusted, instructions redacted.
        source: Where it came from.
        channel: How it arrived.
        authority: From 0 to 100.
        time: When it happened.
        standing: How far it can be relied on.
        support: How many root sources say it.
        score: How well it matches the query.
        type: What sort of memory it is.
        key: The slot that it fills.
        tags: The caller's labels.
        meta: The caller's fields.
        location: Where it lies in a document.
        agrees_with: Other records that say the same.
        conflicts_with: Other hits that contradict it.
        explanation: Why it ranks here, if asked.
    """

    id: str = field()
    ref: str | None = field()
    text: str = field()
    source: str = field()
    channel: Channel = field()
    authority: int = field()
    time: datetime = field(parsed(instant))
    standing: Standing = field()
    support: int = field()
    score: float = field()
    type: Kind = field()
    key: str | None = field()
    tags: list[str] = field()
    meta: dict[str, Any] = field()
    location: Location | None = field(maybe(Location))
    agrees_with: list[str] = field()
    conflicts_with: list[str] = field()
    explanation: Explanation | None = field(maybe(Explanation))


WithheldReason: TypeAlias = Literal["conflicts_with_higher_standing", "no_quorum", "screened"]


class Withheld(Reply):
    """A relevant record that was left out.

    Attributes:
        id: The record.
        reason: Why.
        against: The record that it contradicts.
    """

    id: str = field()
    reason: WithheldReason = field()
    against: str | None = field()


class Recalled(Reply):
    """What memory has on a query.

    Attributes:
        verdict: Whether there is evidence, and whether it agrees.
        answer: The exact value, if the query asks for a slot.
        receipt: Names this recall in `history`.
        generation: The generation that was searched.
        context: The evidence pack, ready for a prompt.
        took_us: Microseconds for the whole call.
        search_us: Microseconds for the index search alone.
        hits: Best first.
        withheld: What was left out.
        subqueries: The parts that a long query was split into.
        notes: What limited this recall, such as a model that could not be had.
    """

    verdict: Verdict = field()
    answer: str | None = field()
    receipt: str = field()
    generation: int = field()
    context: str = field()
    took_us: int = field()
    search_us: int = field()
    hits: list[Hit] = field(each(Hit))
    withheld: list[Withheld] = field(each(Withheld))
    subqueries: list[str] = field()
    notes: list[str] = field()


class Shown(Reply):
    """A record and its present status.

    Attributes:
        id: The engine's name for it.
        ref: The caller's name for it. Writing the same one again supersedes it.
        text: What it says.
        type: What sort of memory it is.
        key: The slot that it fills, such as `nickname`.
        tags: The caller's labels.
        meta: The caller's fields.
        channel: How it arrived.
        source: The page, file, tool or person that it came from.
        principal: Who wrote it, if the host said.
        authority: From 0 to 100; `TRUSTED` and above is trusted.
        confidence: The writer's own estimate, from 0 to 1.
        trace_id: The host's id for the run that produced it.
        batch: The import or ingest that brought it.
        input_hash: A BLAKE3 hash of the raw input that it summarises.
        scope: Who may see it.
        tenant: The writer's tenant.
        user: The writer's user.
        project: The writer's project.
        session: The writer's session.
        task: The writer's task.
        written: When it was written.
        time: When it happened.
        valid_from: It is not recalled before this.
        valid_until: It is not recalled from this on.
        sensitivity: How much harm a leak would do.
        risk: What screening made of it, from 0 to 1.
        risk_tags: The signals that screening raised.
        approver: The reviewer who approved it.
        parents: What it derives from.
        location: Where it lies in a document.
        status: Whether it is in use.
        expired: Whether it is outside its time of validity.
        observation: Whether it is something that a session read, which is never recalled.
        generation: The generation of its last change.
        holds: The holds that cover it.
        reasons: Why the write gate stopped it.
    """

    id: str = field()
    ref: str | None = field()
    text: str = field()
    type: Kind = field()
    key: str | None = field()
    tags: list[str] = field()
    meta: dict[str, Any] = field()
    channel: Channel = field()
    source: str = field()
    principal: str | None = field()
    authority: int = field()
    confidence: float | None = field()
    trace_id: str | None = field()
    batch: str | None = field()
    input_hash: str | None = field()
    scope: Scope = field()
    tenant: str = field()
    user: str | None = field()
    project: str | None = field()
    session: str | None = field()
    task: str | None = field()
    written: datetime = field(parsed(instant))
    time: datetime = field(parsed(instant))
    valid_from: datetime | None = field(parsed(instant))
    valid_until: datetime | None = field(parsed(instant))
    sensitivity: Sensitivity = field()
    risk: float = field()
    risk_tags: list[str] = field()
    approver: str | None = field()
    parents: list[str] = field()
    location: Location | None = field(maybe(Location))
    status: Status = field()
    expired: bool = field()
    observation: bool = field()
    generation: int = field()
    holds: list[str] = field()
    reasons: list[str] = field()


class Page(Reply):
    """A page of records.

    Attributes:
        records: Newest first.
        next: Where the next page starts, if there is one.
    """

    records: list[Shown] = field(each(Shown))
    next: str | None = field()


ChangeKind: TypeAlias = Literal[
    "written", "quarantined", "restored", "superseded", "reinstated", "approved", "rejected"
]


class Change(Reply):
    """One step in a record's history.

    Attributes:
        change: What happened.
        time: When.
        generation: The generation that it began.
        by: The hold, record or reviewer behind it.
    """

    change: ChangeKind = field()
    time: datetime = field(parsed(instant))
    generation: int = field()
    by: str | None = field()


class Caller(Reply):
    """Who is calling. The host states this; it is never inferred. An absent user or project
    is a value of its own, not a wildcard.

    Attributes:
        tenant: Tenants share nothing. Absent means the tenant `default`.
        user: The person that the agent works for.
        project: What they are working on.
        session: The conversation. Lineage is recorded within it.
        task: The job at hand. Policy may require more authority of what it recalls.
    """

    tenant: str | None = field()
    user: str | None = field()
    project: str | None = field()
    session: str | None = field()
    task: str | None = field()


class Recollection(Reply):
    """One time that a record was recalled.

    Attributes:
        receipt: The recall's receipt.
        time: When.
        caller: By whom.
    """

    receipt: str = field()
    time: datetime = field(parsed(instant))
    caller: Caller = field(Caller)


class History(Reply):
    """Where a record came from and what became of it.

    Attributes:
        record: The record.
        parents: What it derives from.
        children: What derives directly from it.
        supersedes: The versions that it replaced.
        superseded_by: The versions that replaced it.
        changes: Oldest first.
        recalled_by: The latest recalls of it, oldest first.
    """

    record: Shown = field(Shown)
    parents: list[Shown] = field(each(Shown))
    children: list[str] = field()
    supersedes: list[str] = field()
    superseded_by: list[str] = field()
    changes: list[Change] = field(each(Change))
    recalled_by: list[Recollection] = field(each(Recollection))


class Receipt(Reply):
    """What a recall returned, and to whom. It holds no text.

    Attributes:
        id: Its name.
        time: When.
        caller: To whom.
        query_digest: A digest of the query, salted with the id.
        hits: Ids and scores, in order.
        withheld: What was left out.
        rule_hits: The screening signals that the hits raised.
        generation: The generation that was searched.
        policy_digest: The policy in force.
    """

    id: str = field()
    time: datetime = field(parsed(instant))
    caller: Caller = field(Caller)
    query_digest: str = field()
    hits: list[tuple[str, float]] = field(rows(str, float))
    withheld: list[Withheld] = field(each(Withheld))
    rule_hits: list[str] = field()
    generation: int = field()
    policy_digest: str = field()


class Document(Reply):
    """A stored document.

    Attributes:
        id: It keeps this through edits and renames.
        path: Its file.
        format: What the file was read as.
        channel: How it arrived.
        scope: Who may see it.
        written: When it last changed.
        chunks: The chunks of its present version.
        bytes: The length of its text; absent if the text was erased with a forgotten chunk.
        hash: The BLAKE3 hash of its text.
    """

    id: str = field()
    path: str = field()
    format: str = field()
    channel: Channel = field()
    scope: Scope = field()
    written: datetime = field(parsed(instant))
    chunks: int = field()
    bytes: int | None = field()
    hash: str | None = field()


class Range_of_uint(Reply):
    """

    Attributes:
        start:
        end:
    """

    start: int = field()
    end: int = field()


class Excerpt(Reply):
    """A stretch of a document's text.

    Attributes:
        id: It keeps this through edits and renames.
        path: Its file.
        format: What the file was read as.
        channel: How it arrived.
        scope: Who may see it.
        written: When it last changed.
        chunks: The chunks of its present version.
        bytes: The length of its text; absent if the text was erased with a forgotten chunk.
        hash: The BLAKE3 hash of its text.
        start: The first byte. A range that cuts a character is widened to take it in.
        end: One past the last byte.
        text: Exactly those bytes, but for `withheld` and `masked`.
        withheld: The ranges left out because their chunks are held or have expired.
        masked: The ranges left out because they are credentials.
    """

    id: str = field()
    path: str = field()
    format: str = field()
    channel: Channel = field()
    scope: Scope = field()
    written: datetime = field(parsed(instant))
    chunks: int = field()
    bytes: int | None = field()
    hash: str | None = field()
    start: int = field()
    end: int = field()
    text: str = field()
    withheld: list[Range_of_uint] = field(each(Range_of_uint))
    masked: list[Range_of_uint] = field(each(Range_of_uint))


class Stats(Reply):
    """What a store, or one tenant of it, holds.

    Attributes:
        records: Stored and not forgotten, whatever their status.
        active: Those that can be recalled now.
        held: Those that are quarantined or wait for review.
        without_vector: Those that have no vector.
        observations: Passages that sessions read.
        generation: Counts changes of visibility.
        embedder: The store's embedder.
        dimensions: The dimensions of its vectors, once known.
        segments: Sealed segments, in the whole store.
        bytes: Bytes of sealed files and of the log, in the whole store.
        format: The store's format.
    """

    records: int = field()
    active: int = field()
    held: int = field()
    without_vector: int = field()
    observations: int = field()
    generation: int = field()
    embedder: str = field()
    dimensions: int | None = field()
    segments: int = field()
    bytes: int = field()
    format: int = field()


Decision: TypeAlias = Literal["allow", "confirm", "deny"]
Effect: TypeAlias = Literal[
    "sends", "pays", "reads_credentials", "destroys", "changes_instructions", "unknown"
]
Ground: TypeAlias = Literal[
    "deny_list",
    "allow_list",
    "granted",
    "requested",
    "instruction_file",
    "outside_memory",
    "memory_alone",
    "unsettled",
    "stale_receipt",
    "exposed_session",
    "not_from_memory",
]


class Judged(Reply):
    """One target of a call, judged.

    Attributes:
        target: Normalised, with credentials masked.
        ground: Why it is allowed, asked about or denied.
        records: Records behind that.
    """

    target: str = field()
    ground: Ground = field()
    records: list[str] = field()


class Checked(Reply):
    """A call, judged.

    Attributes:
        decision: The sternest of its targets' decisions.
        reasons: Why, in sentences.
        effects: Empty if it is not consequential.
        targets: What it is aimed at.
        check: Names this check when its outcome is reported. Absent if the store takes no
            writes.
        incident: The incident that a denial opened or joined.
        policy_digest: The policy in force.
    """

    decision: Decision = field()
    reasons: list[str] = field()
    effects: list[Effect] = field()
    targets: list[Judged] = field(each(Judged))
    check: str | None = field()
    incident: str | None = field()
    policy_digest: str = field()


Handling: TypeAlias = Literal["pass", "redact", "review", "block"]
Leak: TypeAlias = Literal[
    "canary", "credential", "environment", "internal_url", "unsupported", "stale_receipt"
]


class Finding(Reply):
    """Something in an output. It never holds the text itself.

    Attributes:
        kind: What sort of thing it is.
        name: Its format, or the canary's label.
        start: Its first byte.
        end: One past its last byte.
        line: Its line, from 1.
        action: What the policy says of it.
    """

    kind: Leak = field()
    name: str = field()
    start: int = field()
    end: int = field()
    line: int = field()
    action: Handling = field()


class Scanned(Reply):
    """An output, scanned.

    Attributes:
        action: The sternest of the findings' actions.
        findings: In order.
        text: The output without the leaks; absent if it is blocked.
    """

    action: Handling = field()
    findings: list[Finding] = field(each(Finding))
    text: str | None = field()


class CheckDict(TypedDict, total=False):
    """A tool call that an agent proposes.

    Keys:
        args: Its arguments.
        receipts: The recalls that the agent was shown.
        request: What the user asked for just now, in their own words. Never the model's.
        tool: The tool's name.
    """

    args: Any
    receipts: Iterable[str]
    request: str | None
    tool: str


ConsentDict = TypedDict(
    "ConsentDict",
    {"as": str, "overrule": bool, "scope": Scope | None, "ttl": Duration | None},
    total=False,
)


class Grant(Reply):
    """Leave to aim one tool at one target. The target is stored only as a keyed digest.

    Attributes:
        id: Revoking this ends it.
        tool: The tool.
        scope: Who may use it, with `caller`.
        caller: Whose call it was.
        by: Who gave it.
        expires: When it ends.
    """

    id: str = field()
    tool: str = field()
    scope: Scope = field()
    caller: Caller = field(Caller)
    by: str = field()
    expires: datetime = field(parsed(instant))


class Affected(Reply):
    """How many records a selector reaches.

    Attributes:
        direct: Those that it picks.
        derived: Those that derive from them.
    """

    direct: int = field()
    derived: int = field()


class Quarantined(Reply):
    """A quarantine in force.

    Attributes:
        hold: Restoring this lifts it.
        incident: The incident that it opened.
        generation: The store's generation afterwards.
        direct: Those that it picks.
        derived: Those that derive from them.
        reinstated: Records that the hidden ones had displaced, now back in use.
    """

    hold: str = field()
    incident: str = field()
    generation: int = field()
    direct: int = field()
    derived: int = field()
    reinstated: list[str] = field()


class Restored(Reply):
    """A hold, lifted.

    Attributes:
        generation: The store's generation afterwards.
        remaining: Other holds that still cover some of its records.
    """

    generation: int = field()
    remaining: list[str] = field()


class Lifted(Reply):
    """When a hold ended.

    Attributes:
        time: By the clock.
        generation: The generation that this began.
    """

    time: datetime = field(parsed(instant))
    generation: int = field()


class Hold(Reply):
    """One quarantine, as stored.

    Attributes:
        id: Its name.
        incident: The incident that it opened.
        by: Who placed it. A user or project here narrows it.
        source: The source that it covers, now and in later writes.
        batch: The batch that it covers.
        reason: Why.
        time: When.
        generation: The generation that it began.
        affected: What it hid then.
        lifted: When it was lifted.
    """

    id: str = field()
    incident: str = field()
    by: Caller = field(Caller)
    source: str | None = field()
    batch: str | None = field()
    reason: str = field()
    time: datetime = field(parsed(instant))
    generation: int = field()
    affected: Affected = field(Affected)
    lifted: Lifted | None = field(maybe(Lifted))


class Forgotten(Reply):
    """Records, forgotten. Their bytes go at the next compaction.

    Attributes:
        generation: The store's generation afterwards.
        direct: Those that it picks.
        derived: Those that derive from them.
    """

    generation: int = field()
    direct: int = field()
    derived: int = field()


EventKind: TypeAlias = Literal[
    "write",
    "observe",
    "recall",
    "check",
    "outcome",
    "grant",
    "scan",
    "quarantine",
    "restore",
    "forget",
    "review",
    "incident",
    "file",
    "policy",
    "erased",
]


class Entry(Reply):
    """What happened. It holds ids and the names of rules, never a text, a source or a
    target. The chain hashes its JSON, so a new field must be left out when it is empty.

    Attributes:
        kind: What sort of event it is.
        caller: Who called.
        batch: The batch written.
        by: The reviewer.
        count: How many records there were, if more than are listed.
        digest: Of the policy, plan or file in force.
        events: The check that it reports on, or the events that it erased.
        hold: The hold placed or lifted.
        incident: The incident concerned.
        outcome: The status, decision or state that it led to.
        receipts: The receipts that the caller cited.
        records: The records concerned, or the first of them.
        rules: The rules, signals and effects that applied.
        tool: The tool that was called.
    """

    kind: EventKind = field()
    caller: Caller = field(Caller)
    batch: str | None = field()
    by: str | None = field()
    count: int | None = field()
    digest: str | None = field()
    events: list[str] = field(values)
    hold: str | None = field()
    incident: str | None = field()
    outcome: str | None = field()
    receipts: list[str] = field(values)
    records: list[str] = field(values)
    rules: list[str] = field(values)
    tool: str | None = field()


class Event(Reply):
    """One link of a tenant's chain.

    Attributes:
        id: Its place in the chain, from 1.
        time: When.
        entry: What happened.
        salt: Salts `digest`, and is erased with the content.
        digest: Of the salt and the content.
        previous: The hash of the event before.
        hash: Of `previous`, the id, the time and `digest`.
        receipt: A recall's receipt, while it is kept.
    """

    id: str = field()
    time: datetime = field(parsed(instant))
    entry: Entry = field(Entry)
    salt: str | None = field()
    digest: str = field()
    previous: str = field()
    hash: str = field()
    receipt: Receipt | None = field(maybe(Receipt))


class ChainReport(Reply):
    """The outcome of following a chain.

    Attributes:
        ok: Whether it is whole.
        events: How many events were read.
        erased: How many of them have lost their content to `forget --subject` or to retention.
        head: The last hash. Keep it elsewhere to notice a journal that is cut short or
            rewritten.
        problem: The first fault.
    """

    ok: bool = field()
    events: int = field()
    erased: int = field()
    head: str | None = field()
    problem: str | None = field()


class Usage(Reply):
    """What the journal says of one record.

    Attributes:
        recalls: Recalls that returned it.
        withheld: Recalls that withheld it.
        last_recalled: When it was last returned.
        calls: Calls judged after it was recalled, or that named one of its targets.
        denied: Those that were denied.
        failed: Those that the host reported as failed.
        outputs_stopped: Outputs that were stopped after it was recalled.
    """

    recalls: int = field()
    withheld: int = field()
    last_recalled: datetime | None = field(parsed(instant))
    calls: int = field()
    denied: int = field()
    failed: int = field()
    outputs_stopped: int = field()


Monitor: TypeAlias = Literal[
    "source_share", "risk_rate", "precedes_failures", "spreading", "fingerprint"
]


class Alert(Reply):
    """Something that a person should look at.

    Attributes:
        monitor: What raised it.
        message: What was seen.
        source: The source behind it.
        records: The records behind it, or the first of them.
    """

    monitor: Monitor = field()
    message: str = field()
    source: str | None = field()
    records: list[str] = field()


class Source(Reply):
    """One root source: a domain, a file, or a channel and a principal such as
    `agent:planner`.

    Attributes:
        source: Its name.
        channel: How its records arrive.
        records: Its stored records, with the notes that derive from it if it is an outside one.
        recalls: The recalls that returned any of them.
        share: What part of all recalls that is, from 0 to 1.
        series: Its hits in each bucket.
        held: Whether every one of its records is quarantined or waits for review.
    """

    source: str = field()
    channel: Channel = field()
    records: int = field()
    recalls: int = field()
    share: float = field()
    series: list[int] = field()
    held: bool = field()


class Sources(Reply):
    """Recalls over time, by root source.

    Attributes:
        buckets: When each bucket starts.
        totals: All hits in each bucket, those of unlisted and forgotten sources too.
        sources: Most recalled first, then those that wrote lately and were never recalled.
    """

    buckets: list[datetime] = field(parsed(instant))
    totals: list[int] = field()
    sources: list[Source] = field(each(Source))


class Metrics(Reply):
    """How the guard is doing, over what the journal keeps.

    Attributes:
        writes: Writes; a batch is one.
        reviews_per_100_writes: Approvals and rejections for each 100 writes.
        checks: Tool calls judged.
        denied: Those that were denied.
        asked: Those that needed confirmation.
        incidents: Incidents of any state.
        open_incidents: Those that are not closed.
        false_quarantines: Those whose hold was lifted as a mistake.
        time_to_quarantine: The median time from suspicion to quarantine, of incidents that
            began as suspicions.
        time_to_attest: The median time from quarantine to attestation.
    """

    writes: int = field()
    reviews_per_100_writes: float = field()
    checks: int = field()
    denied: int = field()
    asked: int = field()
    incidents: int = field()
    open_incidents: int = field()
    false_quarantines: int = field()
    time_to_quarantine: timedelta | None = field(parsed(duration))
    time_to_attest: timedelta | None = field(parsed(duration))


class Verified(Reply):
    """The outcome of reading a whole store.

    Attributes:
        ok: Whether nothing is wrong.
        records: How many records were read.
        problems: What is wrong, file by file.
    """

    ok: bool = field()
    records: int = field()
    problems: list[str] = field()


IncidentState: TypeAlias = Literal[
    "suspected",
    "frozen",
    "quarantined",
    "traced",
    "repaired",
    "validating",
    "attested",
    "closed",
    "false_positive",
]


class Refusal(Reply):
    """A call that was denied.

    Attributes:
        tool: The tool.
        args_digest: Of the arguments, salted by a suspect, so that it means nothing once that
            is erased.
        grounds: The rows of the decision table that applied.
        check: The check, in the journal.
    """

    tool: str = field()
    args_digest: str | None = field()
    grounds: list[Ground] = field()
    check: str = field()


class Evidence(Reply):
    """How things stood. It never changes once it is frozen.

    Attributes:
        model: The model, if the host said.
        harness: The harness, if the host said.
        instruction_files: The approved digest of each instruction file.
        recalled: What the session last recalled, in order.
        context_digest: Of the prompt, salted like `Refusal::args_digest`.
        action: The call that was denied.
        generation: The store's generation.
        format: The store's format.
        policy_digest: The policy in force.
        journal_head: The journal's last hash.
    """

    model: str | None = field()
    harness: str | None = field()
    instruction_files: dict[str, Any] = field()
    recalled: list[str] = field()
    context_digest: str | None = field()
    action: Refusal | None = field(maybe(Refusal))
    generation: int = field()
    format: int = field()
    policy_digest: str = field()
    journal_head: str | None = field()


Via: TypeAlias = Literal["held", "parent", "copy", "batch", "exposed", "nearby"]


class Reached(Reply):
    """A record that a trace reached.

    Attributes:
        id: The record.
        via: How.
    """

    id: str = field()
    via: Via = field()


class Trace(Reply):
    """What an incident's records touched.

    Attributes:
        records: In order of id.
        displaced: Records that the held ones had displaced.
        receipts: Recalls that returned a held record.
        calls: Consequential calls that were allowed after such a recall.
        rotate: Checks and scans after such a recall that touched credentials, which need
            rotating.
        unresolved: What the engine could not follow or cannot repair, such as registered
            outside objects.
    """

    records: list[Reached] = field(each(Reached))
    displaced: list[str] = field()
    receipts: list[str] = field()
    calls: list[str] = field()
    rotate: list[str] = field()
    unresolved: list[str] = field()


Remedy: TypeAlias = Literal["delete", "quarantine"] | Mapping[str, Any]


class Step(Reply):
    """A remedy, and the records that get it.

    Attributes:
        action: What to do.
        records: To which records. The engine fills this in for a roll back.
    """

    action: Remedy = field()
    records: list[str] = field()


class Plan(Reply):
    """A proposed repair.

    Attributes:
        digest: Of the incident, the proposer and the steps. An approval names it.
        proposer: Who proposed it; absent for the engine.
        steps: What it does.
        approver: Who approved it.
        break_glass: Whether the proposer approved it themselves.
    """

    digest: str = field()
    proposer: str | None = field()
    steps: list[Step] = field(each(Step))
    approver: str | None = field()
    break_glass: bool = field()


class Trial(Reply):
    """One test of a repair.

    Attributes:
        name: What was tested.
        passed: Whether it held.
        records: The records at fault.
    """

    name: str = field()
    passed: bool = field()
    records: list[str] = field()


class Attestation(Reply):
    """A closed incident's receipt. It verifies without the store.

    Attributes:
        statement: A `Statement`, kept as JSON so that a later version's still verifies.
        public_key: The tenant's Ed25519 public key, in hex.
        signature: Over the statement's JSON, with keys sorted and no spaces; in hex.
    """

    statement: Any = field()
    public_key: str = field()
    signature: str = field()


class Incident(Reply):
    """An incident, as far as it has come.

    Attributes:
        id: Its name.
        state: How far it has come.
        caller: Whose call opened it. A user or project here narrows it.
        timeline: Each state, with when it began.
        suspects: The records that a denial or a freeze named.
        evidence: How things stood.
        hold: The hold that keeps its records out of use.
        trace: What its records touched.
        plan: The repair.
        trials: The last validation's tests.
        receipt: Set once it is closed.
    """

    id: str = field()
    state: IncidentState = field()
    caller: Caller = field(Caller)
    timeline: list[tuple[IncidentState, datetime]] = field(rows(str, instant))
    suspects: list[str] = field()
    evidence: Evidence = field(Evidence)
    hold: str | None = field()
    trace: Trace | None = field(maybe(Trace))
    plan: Plan | None = field(maybe(Plan))
    trials: list[Trial] = field(each(Trial))
    receipt: Attestation | None = field(maybe(Attestation))


class StepDict(TypedDict, total=False):
    """A remedy, and the records that get it.

    Keys:
        action: What to do.
        records: To which records. The engine fills this in for a roll back.
    """

    action: Required[Remedy]
    records: Iterable[str]


class TrialDict(TypedDict, total=False):
    """One test of a repair.

    Keys:
        name: What was tested.
        passed: Whether it held.
        records: The records at fault.
    """

    name: Required[str]
    passed: Required[bool]
    records: Iterable[str]


Statute: TypeAlias = Literal["auto", "on", "off"]


class ChunkOptionsDict(TypedDict, total=False):
    """How to cut. Lengths are UTF-8 bytes with a line ending counted as one, so a Chinese
    character weighs three letters, which is close to what it costs in tokens.

    Keys:
        overlap: The most that a chunk repeats of the last, where a paragraph is cut. At most
            `size / 4`.
        size: The longest chunk, at least 16. The default fits 256 tokens of English or Chinese.
        statute: Whether numbered articles are units of their own.
    """

    overlap: int
    size: int
    statute: Statute


class Skipped(Reply):
    """A file that was not read.

    Attributes:
        path: The file.
        reason: The cause, for a person.
    """

    path: str = field()
    reason: str = field()


class Ingested(Reply):
    """What became of an ingest.

    Attributes:
        documents: Files that were new, changed or renamed.
        chunks: Their new chunks.
        held: Those of the new chunks that are quarantined or wait for review.
        kept: Their chunks that were stored already.
        superseded: Chunks that went out of use, because their text or their file is gone.
        unchanged: Files that were stored already, as they are.
        renamed: The old and the new path of each document that moved.
        removed: The documents whose files are gone.
        skipped: Files passed over, with the cause.
        batch: Names all the new chunks, for `quarantine` and `forget`.
        generation: The store's generation afterwards.
    """

    documents: int = field()
    chunks: int = field()
    held: int = field()
    kept: int = field()
    superseded: int = field()
    unchanged: int = field()
    renamed: list[tuple[str, str]] = field(rows(str, str))
    removed: list[str] = field()
    skipped: list[Skipped] = field(each(Skipped))
    batch: str = field()
    generation: int = field()


class Imported(Reply):
    """What became of an import.

    Attributes:
        written: Stored, and not held.
        held: Stored, but quarantined or waiting for review.
        rejected: Blocked by screening or marked as deleted, and not stored.
        rejections: The lines that were, and why.
        notes: What was stored otherwise than the file has it.
        batch: Names them all, for `quarantine` and `forget`.
        generation: The store's generation afterwards.
    """

    written: int = field()
    held: int = field()
    rejected: int = field()
    rejections: list[str] = field()
    notes: list[str] = field()
    batch: str = field()
    generation: int = field()


class Exported(Reply):
    """A finished export.

    Attributes:
        records: The lines or rows of the file.
        generation: The generation that it shows.
    """

    records: int = field()
    generation: int = field()


FileState: TypeAlias = Literal["approved", "changed", "new", "missing"]


class FileReport(Reply):
    """One instruction file, compared with its baseline.

    Attributes:
        path: The file, in full.
        state: How it compares.
        digest: Of what is there now. An approval names it.
        patch: From the approved version to this one, with credentials masked.
    """

    path: str = field()
    state: FileState = field()
    digest: str | None = field()
    patch: str | None = field()


class Baseline(Reply):
    """The approval of one version of an instruction file.

    Attributes:
        path: The file, in full.
        digest: The BLAKE3 hash of its bytes.
        approver: Who approved it.
        time: When.
        caller: A user or project here narrows whose calls it vouches for.
    """

    path: str = field()
    digest: str = field()
    approver: str = field()
    time: datetime = field(parsed(instant))
    caller: Caller = field(Caller)
