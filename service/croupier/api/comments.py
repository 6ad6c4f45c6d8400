"""The proto file's comments, which describe the API for both doors."""

from functools import cache
from importlib.resources import files

from google.protobuf.descriptor_pb2 import FileDescriptorSet


@cache
def comments() -> dict[str, str]:
    """By name: `Bet`, `Bet.stake`, `Kind.KIND_SPLIT`, `SettlementService.SettleSpin`."""
    (file,) = FileDescriptorSet.FromString(
        files("croupier.v1").joinpath("settlement.binpb").read_bytes()
    ).file
    found = {}
    for location in file.source_code_info.location:
        if (text := location.leading_comments or location.trailing_comments) and len(location.path) in (2, 4):
            part, names = file, []
            # A path alternates the number of a list's field with an index in that list.
            for number, index in zip(location.path[::2], location.path[1::2], strict=True):
                part = getattr(part, part.DESCRIPTOR.fields_by_number[number].name)[index]
                names.append(part.name)
            found[".".join(names)] = "\n".join(line.strip() for line in text.splitlines())
    return found
