"""The gRPC baseline: a thread-pool handler that does nothing. Takes its port as an argument."""

import sys
from concurrent.futures import ThreadPoolExecutor

import grpc

from croupier.v1 import settlement_pb2 as pb
from croupier.v1 import settlement_pb2_grpc


class Empty(settlement_pb2_grpc.SettlementServiceServicer):
    def SettleSpin(self, request, context):  # noqa: N802
        return pb.SettleSpinResponse()


if __name__ == "__main__":
    server = grpc.server(ThreadPoolExecutor(8))  # As many threads as Croupier has at work.
    settlement_pb2_grpc.add_SettlementServiceServicer_to_server(Empty(), server)
    server.add_insecure_port(f"127.0.0.1:{sys.argv[1]}")
    server.start()
    server.wait_for_termination()
