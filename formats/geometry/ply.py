"""PLY, text or binary in either byte order. The common readers return a cut-off file as if it were whole."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from formats.errors import InputError
from formats.geometry.base import (
    Geometry,
    check_last_number,
    check_point_count,
    fan_triangles,
    with_stated_frame,
)
from formats.quantities import with_decimal_points
from formats.reading import cut_off, first_bytes
from formats.text import read_bytes

_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8"}
_TYPES |= {np.dtype(code).name: code for code in [*_TYPES.values(), "i8", "u8"]}
_BYTE_ORDERS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
_MOST_SPARE_BYTES = 512  # Some writers pad the end.
_Columns = dict[str, np.ndarray | list[np.ndarray]]


@dataclass(frozen=True)
class _Property:
    name: str
    dtype: np.dtype
    length_dtype: np.dtype | None  # set for a list


@dataclass(frozen=True)
class _Element:
    name: str
    count: int
    properties: list[_Property] = field(default_factory=list)


def read_ply(path: Path) -> Geometry:
    head = first_bytes(path)
    if not head.removeprefix(b"\xef\xbb\xbf").lstrip().lower().startswith(b"ply"):
        raise InputError(f"{path.name} is not a PLY file, despite its name. Export the scan again.")
    end = re.search(rb"(?m)(?:^|\r)end_header[ \t]*(\r\n|\n|\r|\Z)", head)
    if end is None:
        raise cut_off(path, "its header has no end")
    header = head[: end.start()].decode("latin-1")
    try:
        is_text, elements = _parse_header(header)
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise cut_off(path, "its header cannot be understood") from error
    check_point_count(path, sum(element.count for element in elements if element.name == "vertex"))
    body = read_bytes(path)[end.end() :]
    if is_text:
        body = _text_as_doubles(path, body.decode("latin-1"))
    tables, offset = {}, 0
    for element in elements:
        try:
            tables[element.name], offset = _read_element(element, body, offset)
        except (OverflowError, ValueError) as error:
            raise cut_off(path, f"its header promises {element.count:,} {element.name} records") from error
    if len(body) - offset > (0 if is_text else _MOST_SPARE_BYTES):
        raise cut_off(path, "it holds more numbers than its header declares")
    try:
        with np.errstate(invalid="ignore"):  # a NaN is refused later, by name
            points, triangles = _points(path, tables.get("vertex", {})), _triangles(tables)
    except InputError:
        raise
    except (IndexError, OverflowError, ValueError) as error:
        raise cut_off(path, "its points or faces are of the wrong kind") from error
    return with_stated_frame(path, Geometry(points, triangles), header)


def _parse_header(header: str) -> tuple[bool, list[_Element]]:
    lines = [words for line in re.split(r"[\r\n]", header.lower()) if (words := line.split())]
    order = _BYTE_ORDERS[[words[1] for words in lines if words[0] == "format"].pop()]

    def dtype(name: str) -> np.dtype:
        return np.dtype(order + _TYPES[name]) if order else np.dtype(float)

    elements: list[_Element] = []
    for words in lines:
        if words[0] == "element":
            elements.append(_Element(words[1], abs(int(words[2]))))
        elif words[0] == "property":
            length = dtype(words[2]) if words[1] == "list" else None
            elements[-1].properties.append(_Property(words[-1], dtype(words[-2]), length))
    return order is None, elements


def _text_as_doubles(path: Path, text: str) -> bytes:
    """A text body as the binary body of the same file with every type a double."""
    check_last_number(path, text)
    try:
        # Exporters that follow a German locale write decimal commas.
        return np.fromstring(with_decimal_points(text), sep=" ").tobytes() if text.strip() else b""
    except ValueError as error:
        raise cut_off(path, "it has text where a number should be") from error


def _read_element(element: _Element, body: bytes, offset: int) -> tuple[_Columns, int]:
    if element.count == 0 or not element.properties:
        return {}, offset
    first, end = _read_record(element, body, offset)
    layout: list[tuple] = []
    for prop in element.properties:
        if prop.length_dtype is None:
            layout.append((prop.name, prop.dtype))
        else:
            layout += [
                (f"{prop.name} length", prop.length_dtype),
                (prop.name, prop.dtype, first[prop.name].shape),
            ]
    lists = [prop.name for prop in element.properties if prop.length_dtype is not None]
    end = offset + element.count * (end - offset)
    if end <= len(body) or not lists:
        table = np.frombuffer(body, np.dtype(layout), element.count, offset)
        if all((table[f"{name} length"] == len(first[name])).all() for name in lists):
            return {name: table[name] for name in first}, end
    elif element.count > len(body) - offset:
        raise ValueError("fewer bytes than records")
    records = []
    for _ in range(element.count):  # triangles mixed with other polygons
        record, offset = _read_record(element, body, offset)
        records.append(record)
    return {name: [record[name] for record in records] for name in first}, offset


def _read_record(element: _Element, body: bytes, offset: int) -> tuple[dict[str, np.ndarray], int]:
    record = {}
    for prop in element.properties:
        length = 1
        if prop.length_dtype is not None:
            length = abs(int(np.frombuffer(body, prop.length_dtype, 1, offset)[0]))
            offset += prop.length_dtype.itemsize
        record[prop.name] = np.frombuffer(body, prop.dtype, length, offset)
        offset += length * prop.dtype.itemsize
    return record, offset


def _points(path: Path, vertices: _Columns) -> np.ndarray:
    if not vertices:
        return np.empty((0, 3))
    if not {"x", "y", "z"} <= vertices.keys():
        raise InputError(f"{path.name} has no x, y and z for its points. Export the scan again.")
    return np.column_stack([vertices[axis] for axis in "xyz"]).astype(float).reshape(len(vertices["x"]), 3)


def _triangles(tables: dict[str, _Columns]) -> np.ndarray | None:
    faces = tables.get("face", {})
    polygons = faces.get("vertex_indices", faces.get("vertex_index"))
    if polygons is None:
        return None
    if isinstance(polygons, list):
        return fan_triangles([ring.tolist() for ring in polygons])
    corners = fan_triangles([range(polygons.shape[-1])])
    return polygons[:, corners].reshape(-1, 3).astype(np.int64)
