"""Protobuf: a message is a struct, a service an interface, and an RPC its method."""

from ..common.extractor import Extractor


class ProtobufExtractor(Extractor):
    grammar = "proto"
    handler_modules = ("declarations",)
    skipped = ("comment", "option", "field_options", "reserved", "extensions")


EXTRACTOR = ProtobufExtractor
