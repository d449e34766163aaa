"""Where the 3D views are drawn: by VTK, or by our rasteriser where there is no OpenGL."""
