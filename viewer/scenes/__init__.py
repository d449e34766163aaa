"""What a 3D view shows, as plain arrays. None of it needs Qt or OpenGL."""
