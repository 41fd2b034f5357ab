"""A referee for physical tabletop wargames. The Python modules are private: see docs/architecture.md."""
