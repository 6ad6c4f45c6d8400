"""Game back ends that keep playing through the Python clients, and note what they were answered."""

import asyncio
from contextlib import closing, suppress
from itertools import count, islice, takewhile, tee
from random import Random

from croupier_client import AsyncClient, Client, CroupierError, NoAnswerError, Seeds, SettleSpinRequest, Table
from croupier_client.load.referee import Referee
from croupier_client.load.slips import SlipMaker

_TABLES = Table("american"), Table("milton-bradley-1939")
_SERVER_SEED = "0123456789abcdef" * 2
_BETS, _BATCH_ROUNDS = 10, 20
_PAUSE_SECONDS = 0.02


class AwaitedClient:
    """An AsyncClient behind the methods of Client, so that the same callers drive both."""

    def __init__(self, url):
        self._runner, self._client = asyncio.Runner(), AsyncClient(url)

    def __getattr__(self, method):
        return lambda *given, **named: self._runner.run(getattr(self._client, method)(*given, **named))

    def settle_stream(self, rounds):
        results = self._client.settle_stream(rounds)

        async def next_result():
            return await anext(results, None)

        return iter(lambda: self._runner.run(next_result()), None)

    def close(self):
        with self._runner:
            self._runner.run(self._client.close())


class Caller:
    """Each round has an id of its own. The client keeps its default timeout and retries."""

    CLIENTS = Client, AwaitedClient
    WAYS = "rounds", "batches", "stream", "unseeded_draws"

    def __init__(self, number, url, client_type, way):
        self.name = f"{number}-{url.partition(':')[0]}-{client_type.__name__}-{way}"
        self._client, self._play = client_type(url), getattr(self, f"_play_{way}")
        self._dice = Random(number)
        self._referee = Referee(self._client.describe_table(table := self._dice.choice(_TABLES)))
        self._table, self._slips = table, SlipMaker(self._referee, self._dice)
        self._numbers = count(1)
        self.payouts, self.spins = {}, {}
        self.failures, self.wrong_answers = [], []

    @property
    def outcomes(self):
        return sum(map(len, (self.payouts, self.spins, self.failures, self.wrong_answers)))

    def play_until(self, stop):
        numbers = takewhile(lambda _: not stop.wait(_PAUSE_SECONDS), self._numbers)
        with closing(self._client):
            while not stop.is_set():
                try:
                    self._play(numbers)
                except CroupierError as error:
                    self.failures.append(f"{self.name}: {error!r}")

    def _play_rounds(self, numbers):
        for number in numbers:
            round_ = self._round(number, self._draw(number, Seeds(_SERVER_SEED, self.name, number)))
            self._judge(round_, self._client.settle_spin(round_))

    def _play_batches(self, numbers):
        while rounds := [self._round(number) for number in islice(numbers, _BATCH_ROUNDS)]:
            for round_, result in zip(rounds, self._client.settle_batch(rounds), strict=True):
                self._judge(round_, result.settlement)

    def _play_stream(self, numbers):
        sent, kept = tee(map(self._round, numbers))
        for result, round_ in zip(self._client.settle_stream(sent), kept, strict=True):
            self._judge(round_, result.settlement)

    def _play_unseeded_draws(self, numbers):
        for number in numbers:
            with suppress(NoAnswerError):  # A draw that meets a stopping server is not sent again.
                self._draw(number, seeds=None)

    def _draw(self, number, seeds):
        draw = self._client.draw_spin(self._table, round_id=f"{self.name}-{number}", seeds=seeds)
        self.spins[draw.round_id] = draw.spin
        return draw.spin

    def _round(self, number, spin=None):
        bets, carried = self._slips.make(_BETS, most_spots=1000)
        spin = spin or self._dice.choice(self._referee.table.wheel).pocket
        return SettleSpinRequest(self._table, spin, bets, carried, f"{self.name}-{number}")

    def _judge(self, round_, answer):
        if answer == self._referee.settle(round_):
            self.payouts[round_.round_id] = answer.totals.payout
        else:
            self.wrong_answers.append((round_, answer))
