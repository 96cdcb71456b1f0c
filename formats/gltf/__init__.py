"""Reads glTF 2.0: `document` as it is stored, `scene` as triangles."""
