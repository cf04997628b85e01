from tests.support.django_admin import PASSWORD, USER, DjangoAdmin


def test_admin_is_mapped_and_left_as_it_was(crawl, tmp_path):
    with DjangoAdmin(tmp_path / "django") as admin:
        rows = admin.rows()
        result = crawl(admin.url, auto_login=f"{USER}:{PASSWORD}", depth=10, timeout=60)
        assert (result.status, result.summary["stop_reason"]) == (0, "Empty Queue")
        assert admin.routes - admin.routes_requested == {
            "logout",
            "autocomplete",
            "password_change_done",
        }
        assert len(admin.requests) <= 800
        assert admin.rows() == rows
        assert result.summary["logins"] == 1
        assert [request["method"] for request in admin.requests].count("POST") == 1
