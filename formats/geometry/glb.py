"""Binary glTF, with each node's transform applied."""

import io
import json
import struct
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from formats.errors import InputError
from formats.geometry.base import Geometry, check_point_count
from formats.reading import cut_off, first_bytes
from formats.text import read_bytes

_HEADER = struct.Struct("<4sIII4s")  # magic, version, file length, then the JSON chunk's length and type
_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression"}
_FAN = 6  # glTF's mode for a fan of triangles
_MOST_REUSE = 4  # values for each byte; accessors may share bytes
_DAMAGE = (ArithmeticError, AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


def read_glb(path: Path) -> Geometry:
    try:
        _check_header(path)
        return _flattened_scene(path)
    except InputError:
        raise
    except (*_DAMAGE, struct.error) as error:
        raise cut_off(path, "its scene cannot be read") from error


def _check_header(path: Path) -> None:
    magic, _, file_bytes, json_bytes, _ = _HEADER.unpack(first_bytes(path, _HEADER.size))
    if magic != b"glTF":
        raise InputError(f"{path.name} is not a GLB file, despite its name. Export the scan again.")
    if path.stat().st_size < max(file_bytes, json_bytes):
        raise cut_off(path, f"its header promises {file_bytes:,} bytes")
    scene = json.loads(first_bytes(path, _HEADER.size + json_bytes)[_HEADER.size :])
    if _COMPRESSIONS & set(scene.get("extensionsRequired", [])):
        raise InputError(f"{path.name} is compressed with Draco or meshopt. Export it without compression.")
    _check_is_still(path, scene)
    _check_parts(path, scene)


def _check_is_still(path: Path, scene: dict[str, Any]) -> None:
    """trimesh gives the stored points, whatever else moves them in a viewer."""
    for node in (node for node in scene.get("nodes", []) if "mesh" in node):
        weights = node.get("weights", scene["meshes"][node["mesh"]].get("weights", []))
        if any(weights) or "skin" in node or "EXT_mesh_gpu_instancing" in node.get("extensions", {}):
            raise InputError(
                f"{path.name} is shaped by morph targets, a skeleton or instances. Export it as PLY or OBJ."
            )


def _check_parts(path: Path, scene: dict[str, Any]) -> None:
    """trimesh allocates what each accessor claims, and silently misreads the rarer kinds of part."""
    accessors, meshes = scene.get("accessors", []), scene.get("meshes", [])
    shown = Counter(node["mesh"] for node in scene.get("nodes", []) if "mesh" in node)
    points = corners = 0
    for index, times in shown.items():
        for part in meshes[index]["primitives"]:
            positions = accessors[part["attributes"]["POSITION"]]
            if "sparse" in positions or positions.get("normalized") or part.get("mode") == _FAN:
                raise InputError(f"{path.name} packs its points in a rare way. Export it as PLY or OBJ.")
            points += times * positions["count"]
            corners += times * accessors[part["indices"]]["count"] if "indices" in part else 0
    check_point_count(path, max(points, corners // 9))
    counts = [accessor["count"] for accessor in accessors]
    if (
        "bufferViews" not in scene
        or min(counts, default=0) < 0
        or sum(counts) > _MOST_REUSE * path.stat().st_size
    ):
        raise cut_off(path, "it promises more values than it holds")


def _flattened_scene(path: Path) -> Geometry:
    import trimesh

    scene = trimesh.load_scene(io.BytesIO(read_bytes(path)), "glb", process=False, skip_materials=True)
    points, triangles, count = [np.empty((0, 3))], [np.empty((0, 3), dtype=np.int64)], 0
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        part = scene.geometry[name]
        points.append(trimesh.transform_points(part.vertices, transform))
        if isinstance(part, trimesh.Trimesh):
            triangles.append(count + (part.faces if np.linalg.det(transform) > 0 else part.faces[:, ::-1]))
        count += len(part.vertices)
    return Geometry(np.concatenate(points), np.concatenate(triangles))
