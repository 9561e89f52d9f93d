"""Compressed recordings are read whole, unless they unpack to far more than they are."""

import numpy as np
import pytest
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from pendular_control import InputError
from pendular_control.recording import unpacking
from pendular_control.recording.storage import Storage

KIND = "std_msgs/msg/String"


def chunked(compression):
    def write(path, payloads):
        with path.open("wb") as file:
            writer = McapWriter(file, compression=compression)
            writer.start()
            channel = writer.register_channel("/a", "cdr", writer.register_schema(KIND, "", b""))
            for time, data in enumerate(payloads):
                writer.add_message(channel, time, data, time)
            writer.finish()
        return path

    return write


def bag(plugin, mode):
    def write(path, payloads):
        writer = Writer(path, version=8, storage_plugin=plugin)
        writer.set_compression(mode, CompressionFormat.ZSTD)
        with writer:
            topic = writer.add_connection("/a", KIND, typestore=get_typestore(Stores.LATEST))
            for time, data in enumerate(payloads):
                writer.write(topic, time, data)
        return path

    return write


WRITERS = {
    "zstd chunks": chunked(CompressionType.ZSTD),
    "lz4 chunks": chunked(CompressionType.LZ4),
    "packed sqlite file": bag(StoragePlugin.SQLITE3, CompressionMode.FILE),
    "packed mcap file": bag(StoragePlugin.MCAP, CompressionMode.FILE),
    "packed sqlite messages": bag(StoragePlugin.SQLITE3, CompressionMode.MESSAGE),
    "packed mcap messages": bag(StoragePlugin.MCAP, CompressionMode.MESSAGE),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_noisy_cloud_and_a_blank_map_are_read(tmp_path, kind):
    payloads = [np.random.default_rng(0).bytes(3_000_000), bytes(16_000_000), b"last"]
    storage = Storage(WRITERS[kind](tmp_path / "run", payloads))
    assert list(storage) == [("/a", KIND, data) for data in payloads] and not storage.warnings


@pytest.mark.parametrize("kind", ["zstd chunks", "packed mcap file", "packed sqlite messages"])
@pytest.mark.parametrize("count", [1, 40])
def test_a_small_file_that_unpacks_to_a_vast_one_is_refused(tmp_path, kind, count):
    path = WRITERS[kind](tmp_path / "run", [bytes(60_000_000 // count)] * count)
    with pytest.raises(InputError, match="limit, which is 200 times its size plus 20 MB"):
        list(Storage(path))


def test_a_chunk_is_never_held_past_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_PIECE", 2_000_000)
    with pytest.raises(InputError, match="limit of 2 MB"):
        list(Storage(WRITERS["lz4 chunks"](tmp_path / "run", [bytes(3_000_000)])))
