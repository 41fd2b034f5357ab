from tests.service.conftest import evening

__all__ = ["evening"]
