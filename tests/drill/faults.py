"""What is done to the site while the class works."""

import itertools
import os
import signal
import time
from collections import Counter
from contextlib import suppress

from tests.drill.waiting import sleep, sleep_until, wait_for


class Faults:
    def __init__(self, site, exam, chance):
        self.site, self.exam, self.chance = site, exam, chance
        self.kills = Counter()

    def during_the_exam(self, kills, outage, outage_seconds):
        """Kills at even gaps, with the outage a third of the way through."""
        kinds = itertools.cycle([self._kill_web_worker, self._kill_background_worker, self._kill_server])
        start = time.time()
        gap = (self.exam.closes - start) / (kills + 1)
        for number in range(1, kills + 1):
            sleep_until(start + gap * (number - self.chance.random() / 2))
            if outage and number == kills // 3 + 1:
                self._take_database_away(outage, outage_seconds)
            else:
                next(kinds)()

    def during_delivery(self, kills, receiver):
        """Each kill waits for requests to be on the wire, so that it leaves a batch half sent."""
        for _kill in range(kills):
            enough = len(receiver.received) + self.chance.randint(10, 30)
            wait_for(lambda enough=enough: len(receiver.received) >= enough)
            self._kill("background workers", self._running(lambda server: server.background_workers()))

    def _take_database_away(self, outage, seconds):
        """Halfway through, a server is killed too, and so has to start without its database."""
        outage.begin(self.site)
        sleep(seconds / 2)
        self._kill_server()
        outage.begin(self.site)
        sleep(seconds / 2)
        outage.end(self.site)
        self.site.await_servers()

    def _kill_server(self):
        server = self.chance.choice(self.site.servers)
        server.kill()
        server.start()
        self.kills["servers"] += 1

    def _kill_web_worker(self):
        self._kill("web workers", [self.chance.choice(self._running(lambda server: server.web_workers()))])

    def _kill_background_worker(self):
        workers = self._running(lambda server: server.background_workers())
        self._kill("background workers", [self.chance.choice(workers)])

    def _running(self, workers_of):
        def find():
            for server in self.site.servers:
                server.revive()
            return [worker for server in self.site.servers for worker in workers_of(server)]

        if found := wait_for(find):
            return found
        raise RuntimeError(f"A killed worker was not replaced. The log ends:\n{self.site.logs()[-2000:]}")

    def _kill(self, kind, processes):
        for process in processes:
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        self.kills[kind] += 1
