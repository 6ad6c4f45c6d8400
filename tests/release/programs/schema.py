"""Prints the installed proto file's descriptor, in hex."""

import json

from croupier.v1 import settlement_pb2

print(json.dumps(settlement_pb2.DESCRIPTOR.serialized_pb.hex()))
