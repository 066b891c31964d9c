"""A webhook receiver that is often out of order."""

import threading
import time
from collections import Counter

from standardwebhooks import Webhook, WebhookVerificationError

from tests.lms.loopback import Receiver

FAILURE_RATE = 0.2


class FlakyReceiver(Receiver):
    """Fails one request in five, by a 500, a 503 or hanging up, but no event over `most_failures` times."""

    request_queue_size = 64

    def __init__(self, chance, most_failures):
        super().__init__()
        self.chance, self.most_failures, self.secret = chance, most_failures, None
        self.failures, self.accepted = Counter(), []
        self.reply, self._lock = self._answer, threading.Lock()

    def _answer(self, connection):
        message = connection.headers["webhook-id"]
        sent = next(each for each in reversed(self.received) if each.headers["webhook-id"] == message)
        try:
            event = Webhook(self.secret).verify(sent.body, sent.headers)
        except WebhookVerificationError:
            return 401, {}, b""
        with self._lock:
            if self.failures[message] >= self.most_failures or self.chance.random() > FAILURE_RATE:
                self.accepted.append(event | {"id": message, "arrived": time.time()})
                return 204, {}, b""
            self.failures[message] += 1
            reply = self.chance.choice([(500, {}, b""), (503, {}, b""), None])
        connection.close_connection = reply is None
        return reply
