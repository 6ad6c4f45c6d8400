"""Message classes derived from the proto file. They read and write the same bytes, in handier shapes."""

from typing import Any, Final

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from croupier.v1 import settlement_pb2 as pb


def is_map(field: Any) -> bool:
    return field.message_type is not None and bool(field.message_type.GetOptions().map_entry)


def words_of(enum: Any) -> dict[int, str]:
    """The API's words for an enum's values: `won` for OUTCOME_WON."""
    prefix = enum.values_by_number[0].name.removesuffix("UNSPECIFIED")
    return {value.number: value.name.removeprefix(prefix).lower() for value in enum.values if value.number}


def _with_words() -> FileDescriptorProto:
    file = FileDescriptorProto.FromString(pb.DESCRIPTOR.serialized_pb)
    for message in file.message_type:
        for field in message.field:
            if field.type == Field.TYPE_ENUM:
                field.type_name += ".Word"
    del file.enum_type[:]
    for enum in pb.DESCRIPTOR.enum_types_by_name.values():
        # Each in a scope of its own, as two enums may share a word.
        values = file.message_type.add(name=enum.name).enum_type.add(name="Word").value
        for number, word in ({0: "_"} | words_of(enum)).items():
            values.add(name=word, number=number)
    return file


def _with_columns() -> FileDescriptorProto:
    file = FileDescriptorProto(name="columns.proto", syntax="proto3")
    for name, message in pb.DESCRIPTOR.message_types_by_name.items():
        lists, columns = file.message_type.add(name=name), file.message_type.add(name=f"{name}Columns")
        for field in message.fields:
            same = {"name": field.name, "number": field.number}
            kind = (
                Field.TYPE_BYTES
                if field.message_type
                else Field.TYPE_INT32
                if field.enum_type
                else field.type
            )
            columns.field.add(**same, label=Field.LABEL_REPEATED, type=kind)
            if field.is_repeated and field.message_type and not is_map(field):
                lists.field.add(
                    **same, type=Field.TYPE_MESSAGE, type_name=f".{field.message_type.name}Columns"
                )
    return file


def _classes(file: FileDescriptorProto) -> dict[str, Any]:
    messages = (
        descriptor_pool.DescriptorPool().AddSerializedFile(file.SerializeToString()).message_types_by_name
    )
    return {name: message_factory.GetMessageClass(message) for name, message in messages.items()}


WITH_WORDS: Final = _classes(_with_words())
"""These classes name enum values as JSON does, so the library can build one from plain data."""

WITH_COLUMNS: Final = _classes(_with_columns())
"""Each list of messages is one message of lists. Protobuf merges a field that recurs, which transposes it."""
