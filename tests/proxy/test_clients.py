"""The Python clients behind nginx, where a lost server looks different from a lost connection."""

import signal
from contextlib import closing
from threading import Timer

import pytest

from croupier_client import Bet, SettleSpinRequest, Table
from tests.proxy.callers import Caller
from tests.support.nginx import running_nginx
from tests.support.server import running_server, wait_until

pytestmark = pytest.mark.nginx

ROUND = SettleSpinRequest(Table("american"), "17", [Bet(position="17", stake=1)])


@pytest.mark.parametrize("client_type", Caller.CLIENTS)
@pytest.mark.parametrize("when", ["between rounds", "during a round"])
def test_a_stream_moves_on_when_its_server_is_killed(server, client_type, when):
    with (
        running_server() as doomed,
        running_nginx(doomed, server, server) as nginx,
        closing(client_type(nginx.grpc_url)) as client,
    ):

        def rounds():
            yield ROUND
            if when == "during a round":
                doomed.process.send_signal(signal.SIGSTOP)
                Timer(0.2, doomed.process.kill).start()
            else:
                doomed.process.kill()
                wait_until(lambda: nginx.calls)
            yield ROUND

        assert [result.settlement.totals.payout for result in client.settle_stream(rounds())] == [36, 36]
