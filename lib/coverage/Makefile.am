# Coverage reports, gates and hotspots.
