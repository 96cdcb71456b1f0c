"""Reads VRML97 and X3D: `document` as a tree of nodes, `scene` as triangles."""
