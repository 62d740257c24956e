"""Serves many users from one store in forked workers, then forgets one of them.

The parent keeps calling the store from threads while it forks. Every user writes the same words but
for a marker of their own, and then recalls in another worker than the one that wrote for them.
"""

import argparse
import hashlib
import multiprocessing
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from lazaretto import Lazaretto, Memory

# A worker that takes this long has hung.
DEADLINE_SECONDS = 1800


def marker(user: int) -> str:
    digest = hashlib.sha256(str(user).encode()).digest()
    return "".join(chr(ord("a") + byte % 26) for byte in digest[:14])


def notes(user: int) -> set[str]:
    return {f"The parcel goes to locker {marker(user)}.", f"包裹放在 {marker(user)} 号柜。"}


def write(store: Memory, user: int) -> None:
    for note in notes(user):
        store.view(user=f"user{user}").remember(note)


def recalled(store: Memory, user: int) -> set[str]:
    query = f"parcel locker 包裹 {marker(user)} {marker(user + 1)}"
    return {hit.text for hit in store.view(user=f"user{user}").recall(query, raw=True).hits}


def read(store: Memory, user: int) -> None:
    found = recalled(store, user)
    assert found == notes(user), f"user{user} was served {found}"


def serve(store: Memory, job: Callable[[Memory, int], None], shares: list[range]) -> None:
    def work(users: range) -> None:
        for user in users:
            job(store, user)

    started, context = time.perf_counter(), multiprocessing.get_context("fork")
    workers = [context.Process(target=work, args=(share,), daemon=True) for share in shares]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(DEADLINE_SECONDS)
        assert worker.exitcode == 0, f"a worker hung or failed: {worker}"
    print(f"{job.__name__}: {sum(map(len, shares))} users in {time.perf_counter() - started:.1f} s")


def files_with(folder: Path, text: str) -> list[str]:
    return [file.name for file in folder.iterdir() if text.encode() in file.read_bytes()]


def forget(store: Memory, user: int) -> None:
    store.compact()
    assert files_with(store.path, marker(user))
    started = time.perf_counter()
    assert store.forget(subject=f"user{user}").direct == len(notes(user))
    forgotten = time.perf_counter()
    assert not recalled(store, user)
    store.compact()
    print(f"forget: {forgotten - started:.2f} s; compact: {time.perf_counter() - forgotten:.1f} s")
    assert not files_with(store.path, marker(user))
    read(store, user - 1)
    read(store, user + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=50_000)
    parser.add_argument("--workers", type=int, default=4)
    options = parser.parse_args()
    users, workers = range(options.users), options.workers
    with tempfile.TemporaryDirectory() as folder, Lazaretto(folder, embedder="none") as store:
        done = threading.Event()

        def keep_busy(user: int) -> None:
            write(store, user)
            while not done.wait(0.001):
                read(store, user)

        threads = [threading.Thread(target=keep_busy, args=(-user,)) for user in (1, 2)]
        for thread in threads:
            thread.start()
        try:
            serve(store, write, [users[start::workers] for start in range(workers)])
            serve(store, read, [users[start :: workers + 1] for start in range(workers + 1)])
            assert all(thread.is_alive() for thread in threads)
        finally:
            done.set()
        for thread in threads:
            thread.join()
        forget(store, len(users) // 2)
        assert store.verify().ok
    print("no leak, no hang, and one user is gone")


if __name__ == "__main__":
    main()
