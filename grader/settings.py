"""The server's settings, read from `GRADER_*` variables in the environment."""

from __future__ import annotations

from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BeforeValidator, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from grader.errors import Refusal


def _networks(value: object) -> object:
    if isinstance(value, str):
        return [ip_network(item, strict=False) for item in value.replace(",", " ").split()]
    return value


Networks = Annotated[tuple[IPv4Network | IPv6Network, ...], NoDecode, BeforeValidator(_networks)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRADER_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("data")
    database_url: str | None = None
    base_url: str | None = None
    allow_networks: Networks = ()
    trusted_proxies: Networks = ()

    @field_validator("database_url")
    @classmethod
    def _is_postgresql(cls, url: str | None) -> str | None:
        if url and not url.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
            raise ValueError("it must start with postgresql://. For SQLite, leave it unset")
        return url

    @field_validator("base_url")
    @classmethod
    def _is_an_origin(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip().rstrip("/").lower())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or any(parts[2:]):
            raise ValueError("it must be an address with no path, such as https://quiz.example.edu")
        # Browsers leave the default port out of the origins that this one is compared with.
        default = parts.port == {"http": 80, "https": 443}[parts.scheme]
        return f"{parts.scheme}://{parts.netloc.rpartition(':')[0] if default else parts.netloc}"


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].removeprefix("Value error, ")
        raise Refusal(f"GRADER_{str(fault['loc'][0]).upper()} cannot be used: {reason}.") from None
