"""PNG, PDF and HTML files, and a result's folder. They need no display, no OpenGL and no Qt."""
