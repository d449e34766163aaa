"""Loads Open3D without its web viewer, which takes 0.3 s. Only the meshing child may import this."""

import sys
from importlib import import_module
from types import ModuleType

sys.modules.setdefault("open3d.visualization", ModuleType("unused"))
import_module("open3d")
