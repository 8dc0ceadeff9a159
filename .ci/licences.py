"""Fails if a dependency can't be had without the GPL. Reads the output of `cargo metadata`."""

import json
import re
import sys


def needs_gpl(licence: str | None) -> bool:
    parts = re.split(" AND ", licence or "GPL, for all that is known")
    return any(all("GPL" in option for option in re.split(" OR |/", part)) for part in parts)


if __name__ == "__main__":
    packages = json.load(sys.stdin)["packages"]
    sys.exit(", ".join(p["name"] for p in packages if needs_gpl(p["license"])) or None)
