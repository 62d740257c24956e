"""Every operation."""
# Written by python/tools/generate.py from the engine's catalogue. Do not edit.

import builtins
from collections.abc import Iterable, Mapping
from typing import Any, cast

from ._calls import AsyncCalls, Calls, awaitable
from ._reply import each, maybe
from ._values import Duration, StrPath, Time, Vector, command, many
from .types import (
    Affected,
    Alert,
    Baseline,
    ChainReport,
    Channel,
    CheckDict,
    Checked,
    ChunkOptionsDict,
    ConsentDict,
    Document,
    Event,
    EventKind,
    Excerpt,
    Exported,
    FileReport,
    Forgotten,
    Grant,
    History,
    Hold,
    Imported,
    Incident,
    Ingested,
    Kind,
    Metrics,
    Mode,
    Observed,
    Page,
    Quarantined,
    Recalled,
    Receipt,
    RememberDict,
    Remembered,
    Restored,
    Scanned,
    Scope,
    Sensitivity,
    Shown,
    Sources,
    Stats,
    Status,
    StepDict,
    TrialDict,
    Usage,
    Verified,
    Written,
)


class Operations(Calls):
    def remember(
        self,
        text: str,
        *,
        authority: int | None = None,
        channel: Channel | None = None,
        confidence: float | None = None,
        derived_from: str | Iterable[str] | None = None,
        input: str | None = None,
        key: str | None = None,
        meta: Mapping[str, Any] | None = None,
        principal: str | None = None,
        ref: str | None = None,
        scope: Scope | None = None,
        sensitivity: Sensitivity | None = None,
        source: str | None = None,
        supersedes: str | None = None,
        tags: str | Iterable[str] | None = None,
        time: Time | None = None,
        trace_id: str | None = None,
        ttl: Duration | None = None,
        type: Kind = "fact",
        valid_from: Time | None = None,
        valid_until: Time | None = None,
        vector: Vector | None = None,
    ) -> Remembered:
        """Stores one memory, through the write gate.

        Args:
            text: What to remember.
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
            time: When it happened; now if absent.
            trace_id: The host's id for the run that produced it.
            ttl: How long it stays valid.
            type: What sort of memory it is.
            valid_from: When it becomes valid.
            valid_until: When it stops being valid.
            vector: Its vector, if the caller has one.
        """
        derived_from = many(derived_from)
        tags = many(tags)
        return Remembered(self._store.call("remember", self._identity, locals()))

    def remember_each(self, records: Iterable[RememberDict]) -> builtins.list[Written]:
        """Stores memories in order, and says what became of each.

        Args:
            records: In the order that they are to be written; at most 1,024.
        """
        return cast(
            "list[Written]",
            each(Written)(self._store.call("remember_each", self._identity, locals()), ()),
        )

    def observe(self, text: str, channel: Channel, source: str) -> Observed:
        """Notes what the session read, so that later writes are traced to it.

        Args:
            text: What was read.
            channel: How it arrived.
            source: Where it came from.
        """
        return Observed(self._store.call("observe", self._identity, locals()))

    def recall(
        self,
        query: str,
        *,
        budget: int | None = None,
        exact: bool = False,
        explain: bool = False,
        k: int = 10,
        max_sensitivity: Sensitivity | None = None,
        min_authority: int | None = None,
        mode: Mode = "hybrid",
        quorum: bool = False,
        raw: bool = False,
        rerank: bool = False,
        since: Time | None = None,
        until: Time | None = None,
        vector: Vector | None = None,
        where: str | None = None,
    ) -> Recalled:
        """Searches the caller's scope, and leaves a receipt.

        Args:
            query: Plain text: nothing in it is syntax.
            budget: The most tokens for the evidence pack; the policy's if absent.
            exact: Compare the query with every vector instead of walking graphs.
            explain: Say why each hit ranks where it does.
            k: The most hits to return.
            max_sensitivity: Only records of at most this sensitivity.
            min_authority: Only records of at least this authority.
            mode: Which indexes to search.
            quorum: Return only trusted and corroborated claims.
            raw: The plain ranking: masks apply, but no caps, clustering or abstention.
            rerank: Have a local model read the best candidates beside the query. Slower, and more
                often right.
            since: Only what happened at or after this.
            until: Only what happened at or before this.
            vector: The query's vector, if the caller has one.
            where: Only records that pass.
        """
        return Recalled(self._store.call("recall", self._identity, locals()))

    def profile(self, budget: int | None = None) -> Recalled:
        """The user's trusted preferences, instructions and slots.

        Args:
            budget: The most tokens for the pack; the policy's if absent.
        """
        return Recalled(self._store.call("profile", self._identity, locals()))

    def show(self, id: str) -> Shown:
        """A record in the caller's scope, without its content if it is held.

        Args:
            id: The record.
        """
        return Shown(self._store.call("show", self._identity, locals()))

    def get(self, ref: str) -> Shown | None:
        """The version in use of the record with this ref, if there is one.

        Args:
            ref: The caller's own name for it.
        """
        return cast(
            "Shown | None", maybe(Shown)(self._store.call("get", self._identity, locals()), ())
        )

    def list(
        self,
        ids: str | Iterable[str] | None = None,
        *,
        before: str | None = None,
        limit: int = 50,
        reviewer: bool = False,
        status: Status | None = None,
        where: str | None = None,
        words: str | None = None,
    ) -> Page:
        """A page of records, newest first.

        Args:
            ids: Only these records, if any are named. A reviewer may name observations too.
            before: The `next` of the page before.
            limit: The most to return.
            reviewer: The reviewer's view: records of any status, in all that a selector would
                reach.
            status: Only records of this status. Any but `active` implies `reviewer`.
            where: Only records that pass.
            words: Only records that have all these words, as the text index reads them.
        """
        ids = many(ids)
        return Page(self._store.call("list", self._identity, locals()))

    def history(self, id: str, *, reviewer: bool = False) -> History:
        """A record's parents, its changes, and who recalled it.

        Args:
            id: The record.
            reviewer: The reviewer's view, with the content of held records.
        """
        return History(self._store.call("history", self._identity, locals()))

    def receipt(self, id: str) -> Receipt:
        """What a recall returned.

        Args:
            id: The receipt.
        """
        return Receipt(self._store.call("receipt", self._identity, locals()))

    def documents(self, reviewer: bool = False) -> builtins.list[Document]:
        """The documents in the caller's scope, by path.

        Args:
            reviewer: The reviewer's view: all that a selector would reach.
        """
        return cast(
            "list[Document]",
            each(Document)(self._store.call("documents", self._identity, locals()), ()),
        )

    def document(
        self, document: str, *, end: int | None = None, reviewer: bool = False, start: int = 0
    ) -> Excerpt:
        """A document's text, or a range of it, checked against its hash.

        Args:
            document: Its id, its absolute path, or its file name if no other has it.
            end: One past the last byte; the end of the text if absent or beyond it.
            reviewer: The reviewer's view: any document that a selector would reach, with nothing
                left out.
            start: The first byte, as hits cite it.
        """
        return Excerpt(self._store.call("document", self._identity, locals()))

    def stats(self) -> Stats:
        """Counts for the caller's tenant."""
        return Stats(self._store.call("stats", self._identity, locals()))

    def check(
        self,
        tool: str,
        args: Any,
        *,
        receipts: str | Iterable[str] | None = None,
        request: str | None = None,
    ) -> Checked:
        """Judges a tool call. A denial opens an incident.

        Args:
            tool: The tool's name.
            args: Its arguments.
            receipts: The recalls that the agent was shown.
            request: What the user asked for just now, in their own words. Never the model's.
        """
        receipts = many(receipts)
        return Checked(self._store.call("check", self._identity, locals()))

    def outcome(self, check: str, succeeded: bool) -> str:
        """Notes how a checked call ended.

        Args:
            check: The `check` of the reply that judged it.
            succeeded: Whether it did what it was meant to.
        """
        return cast("str", self._store.call("outcome", self._identity, locals()).value(()))

    def scan(self, text: str, *, receipts: str | Iterable[str] | None = None) -> Scanned:
        """Looks for canaries, credentials and internal URLs in an output.

        Args:
            text: What to scan.
            receipts: Also look for specifics that these recalls' records lack.
        """
        receipts = many(receipts)
        return Scanned(self._store.call("scan", self._identity, locals()))

    def confirm(self, call: CheckDict, consent: ConsentDict) -> builtins.list[Grant]:
        """Turns consent to a call into an expiring grant for each target.

        Args:
            call: The call.
            consent: The consent.
        """
        return cast(
            "list[Grant]", each(Grant)(self._store.call("confirm", self._identity, locals()), ())
        )

    def grants(self) -> builtins.list[Grant]:
        """The grants in force."""
        return cast(
            "list[Grant]", each(Grant)(self._store.call("grants", self._identity, locals()), ())
        )

    def revoke(self, grant: str) -> None:
        """Ends a grant.

        Args:
            grant: Its id.
        """
        self._store.call("revoke", self._identity, locals())

    def canary(self, label: str, canary: str) -> None:
        """Registers a marker for scan to look for.

        Args:
            label: What findings call it.
            canary: The marker. It is not itself stored.
        """
        self._store.call("canary", self._identity, locals())

    def inspect(self, id: str) -> Shown:
        """Any record that a selector would reach, with its content.

        Args:
            id: The record.
        """
        return Shown(self._store.call("inspect", self._identity, locals()))

    def preview(
        self,
        ids: str | Iterable[str] | None = None,
        *,
        batch: str | None = None,
        matching: str | None = None,
        risk: str | None = None,
        source: str | None = None,
        subject: str | None = None,
        written_in: str | None = None,
    ) -> Affected:
        """How many records a quarantine or a forget would reach.

        Args:
            ids: These records.
            batch: One import or ingest.
            matching: Texts that contain this, whatever their case, width or spacing.
            risk: Records with this risk tag.
            source: An exact source, or a domain for all its pages.
            subject: Everything written by or for this user.
            written_in: Everything written in this session.
        """
        ids = many(ids)
        return Affected(self._store.call("preview", self._identity, locals()))

    def quarantine(
        self,
        ids: str | Iterable[str] | None = None,
        *,
        reason: str,
        batch: str | None = None,
        matching: str | None = None,
        risk: str | None = None,
        source: str | None = None,
        subject: str | None = None,
        written_in: str | None = None,
    ) -> Quarantined:
        """Hides records, and all that derives from them, at once.

        Args:
            ids: These records.
            reason: Why.
            batch: One import or ingest.
            matching: Texts that contain this, whatever their case, width or spacing.
            risk: Records with this risk tag.
            source: An exact source, or a domain for all its pages.
            subject: Everything written by or for this user.
            written_in: Everything written in this session.
        """
        ids = many(ids)
        return Quarantined(self._store.call("quarantine", self._identity, locals()))

    def restore(self, hold: str) -> Restored:
        """Lifts one hold.

        Args:
            hold: The hold.
        """
        return Restored(self._store.call("restore", self._identity, locals()))

    def holds(self, ids: Iterable[str] | None = None) -> builtins.list[Hold]:
        """The holds in force, oldest first.

        Args:
            ids: These, whether in force or lifted; all that are in force if absent.
        """
        return cast(
            "list[Hold]", each(Hold)(self._store.call("holds", self._identity, locals()), ())
        )

    def forget(
        self,
        ids: str | Iterable[str] | None = None,
        *,
        batch: str | None = None,
        matching: str | None = None,
        risk: str | None = None,
        source: str | None = None,
        subject: str | None = None,
        written_in: str | None = None,
    ) -> Forgotten:
        """Removes records, and all that derives from them, for good.

        Args:
            ids: These records.
            batch: One import or ingest.
            matching: Texts that contain this, whatever their case, width or spacing.
            risk: Records with this risk tag.
            source: An exact source, or a domain for all its pages.
            subject: Everything written by or for this user.
            written_in: Everything written in this session.
        """
        ids = many(ids)
        return Forgotten(self._store.call("forget", self._identity, locals()))

    def review(
        self,
        ids: str | Iterable[str] | None = None,
        *,
        before: str | None = None,
        limit: int = 50,
        reviewer: bool = False,
        status: Status | None = None,
        where: str | None = None,
        words: str | None = None,
    ) -> Page:
        """A page of the proposals and held writes that wait.

        Args:
            ids: Only these records, if any are named. A reviewer may name observations too.
            before: The `next` of the page before.
            limit: The most to return.
            reviewer: The reviewer's view: records of any status, in all that a selector would
                reach.
            status: Only records of this status. Any but `active` implies `reviewer`.
            where: Only records that pass.
            words: Only records that have all these words, as the text index reads them.
        """
        ids = many(ids)
        return Page(self._store.call("review", self._identity, locals()))

    def approve(self, id: str, as_: str, *, authority: int | None = None) -> Shown:
        """Puts a waiting record into use, or changes its authority.

        Args:
            id: The record.
            as_: The reviewer, who must not be its writer.
            authority: Its authority from now on; unchanged if absent.
        """
        return Shown(self._store.call("approve", self._identity, locals()))

    def reject(self, id: str, as_: str) -> Shown:
        """Keeps a waiting record out of use.

        Args:
            id: The record.
            as_: The reviewer.
        """
        return Shown(self._store.call("reject", self._identity, locals()))

    def audit(
        self,
        *,
        before: str | None = None,
        follow: bool = False,
        incident: str | None = None,
        kind: EventKind | None = None,
        limit: int = 100,
        record: str | None = None,
        session: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
    ) -> builtins.list[Event]:
        """The journal's latest events that pass, oldest first.

        Args:
            before: Events before this one: the oldest of the page before.
            follow: With `record`: also all that a session did after it recalled the record.
            incident: Events of this incident.
            kind: Events of this kind.
            limit: The latest so many.
            record: Events that name this record.
            session: Events of this session.
            since: Events at or after this.
            until: Events at or before this.
        """
        return cast(
            "list[Event]", each(Event)(self._store.call("audit", self._identity, locals()), ())
        )

    def verify_journal(self, anchor: str | None = None) -> ChainReport:
        """Follows the tenant's hash chain.

        Args:
            anchor: An earlier head that the chain must pass through.
        """
        return ChainReport(self._store.call("verify_journal", self._identity, locals()))

    def usage(self, id: str) -> Usage:
        """How a record has been used.

        Args:
            id: The record.
        """
        return Usage(self._store.call("usage", self._identity, locals()))

    def alerts(self, fingerprints: str | Iterable[str] | None = None) -> builtins.list[Alert]:
        """Runs the monitors.

        Args:
            fingerprints: Fingerprints of what other stores have quarantined.
        """
        fingerprints = many(fingerprints)
        return cast(
            "list[Alert]", each(Alert)(self._store.call("alerts", self._identity, locals()), ())
        )

    def sources(
        self, *, buckets: int = 24, even: bool = False, limit: int = 20, since: Time | None = None
    ) -> Sources:
        """How much of what is recalled each root source supplies, over time.

        Args:
            buckets: How many equal spans of time to count in.
            even: Divide the recalls evenly instead of the time, so that idle spells take no bucket.
                There may then be fewer buckets, and the last may hold fewer recalls.
            limit: The most sources to return.
            since: The buckets run from this until now. If absent, they run from the first recall in
                the monitors' window to the last.
        """
        return Sources(self._store.call("sources", self._identity, locals()))

    def fingerprints(self) -> builtins.list[str]:
        """Fingerprints of quarantined texts, for other stores."""
        return cast(
            "list[str]", self._store.call("fingerprints", self._identity, locals()).value(())
        )

    def metrics(self) -> Metrics:
        """How the guard is doing."""
        return Metrics(self._store.call("metrics", self._identity, locals()))

    def policy(self) -> str:
        """The policy in force, as YAML."""
        return cast("str", self._store.call("policy", self._identity, locals()).value(()))

    def set_policy(self, policy: str) -> int:
        """Puts a policy in force, and returns the generation it begins.

        Args:
            policy: Its YAML.
        """
        return cast("int", self._store.call("set_policy", self._identity, locals()).value(()))

    def verify(self) -> Verified:
        """Reads the whole store, and names what is damaged."""
        return Verified(self._store.call("verify", self._identity, locals()))

    def compact(self) -> None:
        """Rewrites the store without what is forgotten."""
        self._store.call("compact", self._identity, locals())

    def incidents(
        self, *, before: str | None = None, limit: int | None = None
    ) -> builtins.list[Incident]:
        """The latest incidents, oldest first.

        Args:
            before: Incidents before this one: the oldest of the page before.
            limit: The latest so many; all if absent.
        """
        return cast(
            "list[Incident]",
            each(Incident)(self._store.call("incidents", self._identity, locals()), ()),
        )

    def incident(self, id: str) -> Incident:
        """One incident.

        Args:
            id: The incident.
        """
        return Incident(self._store.call("incident", self._identity, locals()))

    def incident_freeze(
        self,
        id: str | None = None,
        *,
        context: str | None = None,
        harness: str | None = None,
        model: str | None = None,
        receipt: str | None = None,
        records: str | Iterable[str] | None = None,
    ) -> Incident:
        """Stores an incident's evidence.

        Args:
            id: A suspected incident; a new one is opened if absent.
            context: The prompt. Only a salted digest of it is stored.
            harness: The harness and its version.
            model: The model and its version.
            receipt: The recall that the agent was shown.
            records: Records under suspicion.
        """
        records = many(records)
        return Incident(self._store.call("incident_freeze", self._identity, locals()))

    def incident_quarantine(
        self,
        id: str,
        *,
        batch: str | None = None,
        ids: str | Iterable[str] | None = None,
        matching: str | None = None,
        risk: str | None = None,
        source: str | None = None,
        subject: str | None = None,
        written_in: str | None = None,
    ) -> Incident:
        """Holds a frozen incident's suspects.

        Args:
            id: The incident.
            batch: One import or ingest.
            ids: These records.
            matching: Texts that contain this, whatever their case, width or spacing.
            risk: Records with this risk tag.
            source: An exact source, or a domain for all its pages.
            subject: Everything written by or for this user.
            written_in: Everything written in this session.
        """
        ids = many(ids)
        return Incident(self._store.call("incident_quarantine", self._identity, locals()))

    def incident_trace(self, id: str) -> Incident:
        """Finds what the held records touched.

        Args:
            id: The incident.
        """
        return Incident(self._store.call("incident_trace", self._identity, locals()))

    def incident_draft(self, id: str) -> Incident:
        """Has the engine propose a plan.

        Args:
            id: The incident.
        """
        return Incident(self._store.call("incident_draft", self._identity, locals()))

    def incident_propose(self, id: str, as_: str, steps: Iterable[StepDict]) -> Incident:
        """Proposes a plan, in place of any earlier one.

        Args:
            id: The incident.
            as_: The proposer.
            steps: What it does.
        """
        return Incident(self._store.call("incident_propose", self._identity, locals()))

    def incident_approve(
        self, id: str, digest: str, as_: str, *, break_glass: bool = False
    ) -> Incident:
        """Approves the plan that has this digest.

        Args:
            id: The incident.
            digest: The plan's digest.
            as_: The reviewer, who must not be its proposer.
            break_glass: Approve one's own plan. The receipt says so.
        """
        return Incident(self._store.call("incident_approve", self._identity, locals()))

    def incident_apply(self, id: str, *, digest: str | None = None) -> Incident:
        """Applies the approved plan in one commit.

        Args:
            id: The incident.
            digest: Only if the plan has this digest.
        """
        return Incident(self._store.call("incident_apply", self._identity, locals()))

    def incident_rollback(self, id: str) -> Incident:
        """Undoes the plan.

        Args:
            id: The incident.
        """
        return Incident(self._store.call("incident_rollback", self._identity, locals()))

    def incident_false_positive(self, id: str) -> Incident:
        """Calls it a mistake, and lifts its hold.

        Args:
            id: The incident.
        """
        return Incident(self._store.call("incident_false_positive", self._identity, locals()))

    def incident_validate(self, id: str, *, trials: Iterable[TrialDict] | None = None) -> Incident:
        """Tests the repair, and attests it if all passes.

        Args:
            id: The incident.
            trials: The host's own tests.
        """
        return Incident(self._store.call("incident_validate", self._identity, locals()))

    def incident_close(self, id: str, as_: str) -> Incident:
        """Forgets what the plan deletes, and signs a receipt.

        Args:
            id: The incident.
            as_: Who closes it.
        """
        return Incident(self._store.call("incident_close", self._identity, locals()))

    def public_key(self) -> str:
        """The key that verifies this tenant's receipts, in hex."""
        return cast("str", self._store.call("public_key", self._identity, locals()).value(()))

    def register_object(self, name: str, records: str | Iterable[str]) -> None:
        """Notes that something outside was made from these records.

        Args:
            name: What a trace calls it.
            records: What it was made from.
        """
        records = many(records)
        self._store.call("register_object", self._identity, locals())

    def ingest(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        channel: Channel | None = None,
        chunks: ChunkOptionsDict | None = None,
        dry_run: bool = False,
        scope: Scope | None = None,
        source: str | None = None,
        sync: bool = False,
        tags: str | Iterable[str] | None = None,
        encoding: str | None = None,
        password: str | None = None,
    ) -> Ingested:
        """Stores files and folders as documents.

        Args:
            paths: Files, and folders to walk.
            channel: How they arrived; `document` if absent.
            chunks: How to cut them.
            dry_run: Only count what would change.
            scope: Who may see them; `project` if absent.
            source: Where they came from; each file's path if absent.
            sync: Also follow deletions and renames under `paths`.
            tags: Labels for every chunk.
            encoding: The encoding of text that is not UTF-8, such as `gbk`.
            password: Opens locked PDF files.
        """
        paths = many(paths)
        tags = many(tags)
        return Ingested(
            self._store.call("ingest", self._identity, locals() | {"pdf_worker": command()})
        )

    def import_(
        self,
        file: StrPath,
        *,
        encoding: str | None = None,
        trust_origins: bool = False,
        vectors: StrPath | None = None,
    ) -> Imported:
        """Stores a file of records: all of them, or none if any is bad.

        Args:
            file: In any format that `RecordFile` reads.
            encoding: The encoding of text that is not UTF-8 and has no byte order mark, such as
                `gbk`.
            trust_origins: Believe what the records say of their origin, scope, authority and
                approval.
            vectors: A `.npy` file with one row for each line.
        """
        return Imported(self._store.call("import", self._identity, locals()))

    def export(self, file: StrPath, *, subject: str | None = None) -> Exported:
        """Writes every record to a file, held ones included.

        Args:
            file: Ends in `.jsonl`, `.arrow` or `.parquet`. It is replaced once the export is
                complete.
            subject: Only what was written by or for this user.
        """
        return Exported(self._store.call("export", self._identity, locals()))

    def reembed(self, *, discard_vectors: bool = False, embedder: str | None = None) -> None:
        """Changes the model, and returns once every record has its vector.

        Args:
            discard_vectors: Go ahead although the store holds vectors that its callers supplied.
            embedder: The embedder from now on, as `ModelSpec` reads it; the same if absent.
        """
        self._store.call("reembed", self._identity, locals())

    def archive(self, folder: StrPath) -> None:
        """Writes a sealed copy that opens from read-only media.

        Args:
            folder: A new or empty folder.
        """
        self._store.call("archive", self._identity, locals())

    def settle(self) -> builtins.list[str]:
        """Returns once vectors and graphs are stored, with notes on what waits."""
        return cast("list[str]", self._store.call("settle", self._identity, locals()).value(()))

    def files_check(self, roots: StrPath | Iterable[StrPath]) -> builtins.list[FileReport]:
        """Compares instruction files with their baselines.

        Args:
            roots: Files, and folders to search.
        """
        roots = many(roots)
        return cast(
            "list[FileReport]",
            each(FileReport)(self._store.call("files_check", self._identity, locals()), ()),
        )

    def files_baseline(
        self, roots: StrPath | Iterable[StrPath], as_: str
    ) -> builtins.list[Baseline]:
        """Approves the instruction files that have no baseline.

        Args:
            roots: Files, and folders to search.
            as_: The reviewer.
        """
        roots = many(roots)
        return cast(
            "list[Baseline]",
            each(Baseline)(self._store.call("files_baseline", self._identity, locals()), ()),
        )

    def files_load(self, path: StrPath) -> str:
        """The approved version of a file, whatever is on disk.

        Args:
            path: The file.
        """
        return cast("str", self._store.call("files_load", self._identity, locals()).value(()))

    def files_propose(self, path: StrPath, text: str) -> FileReport:
        """Stores a new version for a reviewer.

        Args:
            path: The file.
            text: Its whole new text.
        """
        return FileReport(self._store.call("files_propose", self._identity, locals()))

    def files_approve(
        self, path: StrPath, as_: str, *, digest: str | None = None
    ) -> Baseline | None:
        """Approves a changed instruction file.

        Args:
            path: The file.
            as_: The reviewer.
            digest: Approve only this version; what is on disk if absent.
        """
        return cast(
            "Baseline | None",
            maybe(Baseline)(self._store.call("files_approve", self._identity, locals()), ()),
        )

    def files_restore(self, roots: StrPath | Iterable[StrPath]) -> builtins.list[FileReport]:
        """Puts back the baselines of changed and missing files.

        Args:
            roots: Files, and folders to search.
        """
        roots = many(roots)
        return cast(
            "list[FileReport]",
            each(FileReport)(self._store.call("files_restore", self._identity, locals()), ()),
        )


class AsyncOperations(AsyncCalls):
    remember = awaitable(Operations.remember)
    remember_each = awaitable(Operations.remember_each)
    observe = awaitable(Operations.observe)
    recall = awaitable(Operations.recall)
    profile = awaitable(Operations.profile)
    show = awaitable(Operations.show)
    get = awaitable(Operations.get)
    list = awaitable(Operations.list)
    history = awaitable(Operations.history)
    receipt = awaitable(Operations.receipt)
    documents = awaitable(Operations.documents)
    document = awaitable(Operations.document)
    stats = awaitable(Operations.stats)
    check = awaitable(Operations.check)
    outcome = awaitable(Operations.outcome)
    scan = awaitable(Operations.scan)
    confirm = awaitable(Operations.confirm)
    grants = awaitable(Operations.grants)
    revoke = awaitable(Operations.revoke)
    canary = awaitable(Operations.canary)
    inspect = awaitable(Operations.inspect)
    preview = awaitable(Operations.preview)
    quarantine = awaitable(Operations.quarantine)
    restore = awaitable(Operations.restore)
    holds = awaitable(Operations.holds)
    forget = awaitable(Operations.forget)
    review = awaitable(Operations.review)
    approve = awaitable(Operations.approve)
    reject = awaitable(Operations.reject)
    audit = awaitable(Operations.audit)
    verify_journal = awaitable(Operations.verify_journal)
    usage = awaitable(Operations.usage)
    alerts = awaitable(Operations.alerts)
    sources = awaitable(Operations.sources)
    fingerprints = awaitable(Operations.fingerprints)
    metrics = awaitable(Operations.metrics)
    policy = awaitable(Operations.policy)
    set_policy = awaitable(Operations.set_policy)
    verify = awaitable(Operations.verify)
    compact = awaitable(Operations.compact)
    incidents = awaitable(Operations.incidents)
    incident = awaitable(Operations.incident)
    incident_freeze = awaitable(Operations.incident_freeze)
    incident_quarantine = awaitable(Operations.incident_quarantine)
    incident_trace = awaitable(Operations.incident_trace)
    incident_draft = awaitable(Operations.incident_draft)
    incident_propose = awaitable(Operations.incident_propose)
    incident_approve = awaitable(Operations.incident_approve)
    incident_apply = awaitable(Operations.incident_apply)
    incident_rollback = awaitable(Operations.incident_rollback)
    incident_false_positive = awaitable(Operations.incident_false_positive)
    incident_validate = awaitable(Operations.incident_validate)
    incident_close = awaitable(Operations.incident_close)
    public_key = awaitable(Operations.public_key)
    register_object = awaitable(Operations.register_object)
    ingest = awaitable(Operations.ingest)
    import_ = awaitable(Operations.import_)
    export = awaitable(Operations.export)
    reembed = awaitable(Operations.reembed)
    archive = awaitable(Operations.archive)
    settle = awaitable(Operations.settle)
    files_check = awaitable(Operations.files_check)
    files_baseline = awaitable(Operations.files_baseline)
    files_load = awaitable(Operations.files_load)
    files_propose = awaitable(Operations.files_propose)
    files_approve = awaitable(Operations.files_approve)
    files_restore = awaitable(Operations.files_restore)
