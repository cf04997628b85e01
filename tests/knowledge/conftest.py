import pytest


@pytest.fixture(autouse=True)
def shared_rule_cache(tmp_path_factory, monkeypatch):
    """Each test has its own home folder, and would spend seconds compiling the secret rules."""
    monkeypatch.setenv("KF_RULE_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "secret-rules"))
