from katanapy.login.visitor import LoginFailed, Visitor


async def log_in_with_browser(visitor: Visitor, start: str) -> tuple[str, str]:
    raise LoginFailed(f"no plain login form was found at {start}")
