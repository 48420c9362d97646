"""What a conversion cannot carry over."""

from partwise.runtime.errors import PartwiseError, warn


class Losses(dict[str, str]):
    """Each thing that would be lost, with the first place where it stands."""

    def add(self, what: str, place: str) -> None:
        self.setdefault(what, place)

    def settle(self, format: str, are_accepted: bool) -> None:
        if not self:
            return
        *others, last = list(self)[:5] + ["more"] * (len(self) > 5)
        named, place = (
            f"{', '.join(others)} and {last}" if others else last,
            next(iter(self.values())),
        )
        if not are_accepted:
            raise PartwiseError(
                f"{place}: the format {format} cannot hold {named}; choose another format, or say "
                "--force to leave that out"
            )
        warn(f"the output lacks {named}")
