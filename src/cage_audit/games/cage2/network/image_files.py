"""Reading CybORG's images: what a host runs, and who has an account there."""

from collections.abc import Mapping
from functools import cache
from ipaddress import AddressValueError, IPv4Address, IPv4Network
from pathlib import Path
from typing import Any, NamedTuple

from cage_audit.games.cage2.network.fields import Field
from cage_audit.games.cage2.network.model import ROOT_USERS, SERVICE, Image, Listener, Process, User
from cage_audit.games.cage2.network.stock_images import IMAGES

ADDRESSES = IPv4Network("10.0.0.0/16")  # that subnets are drawn from
MAX_PROCESSES = MAX_LISTENERS = 250  # of an image
_NAMED_ADDRESSES = {"broadcast": "0.0.0.0", "local": "127.0.0.1"}
# CybORG cannot compare any other with the one that mends the mail server's flaw.
_MAIL_VERSIONS = ("haraka 2.7.0",)


class Images(NamedTuple):
    """Where a scenario's images are found. A file is read only if a host names it."""

    own: Mapping[str, Field | Path]

    def read(self, name: Field) -> tuple[Image, Any]:
        """The image, and its document unless it is one that CybORG ships."""
        key = name.one_of("image", self.own or IMAGES)
        if not self.own:
            return _stock_image(key), None
        found = self.own[key]
        document = Field.of_file(found) if isinstance(found, Path) else found
        return read_image(document), document.value


def images_in(folder: Path | None) -> Images:
    """Those that the folder's `images.yaml` lists. With no such file, those that CybORG ships."""
    if folder is None or not (folder / "images.yaml").is_file():
        return Images({})
    listed = Field.of_file(folder / "images.yaml").entries().items()
    paths = {name: entry.parts(["path"])["path"].text() for name, entry in listed}
    return Images({name: folder / f"{path}.yaml" for name, path in paths.items()})


@cache
def _stock_image(name: str) -> Image:
    return read_image(Field(IMAGES[name]()))


def read_image(document: Field) -> Image:
    host = document.parts(["Test_Host"])["Test_Host"]
    parts = host.parts(["Processes", "System info", "User Info"], ["Services"])
    system = parts["System info"].parts(
        ["OSType", "OSDistribution", "OSVersion", "Architecture"], ["Patches"]
    )
    kind = system["OSType"].check("OSType", system["OSType"].text().upper(), ("LINUX", "WINDOWS"))
    foreigner = ROOT_USERS[kind == "LINUX"]
    processes = tuple(_process(each, foreigner) for each in parts["Processes"].items())
    listeners = [listener for process in processes for listener in process.listeners]
    if len(processes) > MAX_PROCESSES or len(listeners) > MAX_LISTENERS:
        raise parts["Processes"].fault(
            f"An image has at most {MAX_PROCESSES} processes and {MAX_LISTENERS} connections."
        )
    addresses = {IPv4Address(listener.address) for listener in listeners}
    strays = [int(each) - int(ADDRESSES[0]) for each in addresses if each in ADDRESSES]
    if len(strays) > 1:
        raise parts["Processes"].fault(f"They name several addresses of {ADDRESSES}. Use 0.0.0.0.")
    return Image(
        kind == "WINDOWS",
        system["OSDistribution"].text(),
        system["OSVersion"].text(),
        system["Architecture"].text(),
        tuple(patch.text() for patch in system["Patches"].items()),
        processes,
        tuple(_user(each, foreigner) for each in parts["User Info"].items()),
        _service_pid(parts["Services"], processes),
        strays[0] if strays else None,
    )


def _process(entry: Field, foreigner: str) -> Process:
    parts = entry.parts(
        ["PID", "Process Name", "Username"],
        ["PPID", "Path", "Connections", "Process Type", "Process Version", "Properties"],
    )
    properties = parts["Properties"]
    is_listed = isinstance(properties.value, list | None)
    process = Process(
        parts["PID"].whole(1, 65535),
        None if parts["PPID"].value is None else parts["PPID"].whole(0, 65535),
        parts["Process Name"].text(),
        _username(parts["Username"], foreigner),
        parts["Path"].text_or_none(),
        parts["Process Type"].text_or_none(),
        parts["Process Version"].text_or_none(),
        "rfi" in ([each.text() for each in properties.items()] if is_listed else properties.text()),
        tuple(map(_listener, parts["Connections"].items())),
    )
    if process.serves == "smtp":
        version = (process.version or "none").lower()
        parts["Process Version"].check("mail server's version", version, _MAIL_VERSIONS)
    return process


def _username(entry: Field, foreigner: str) -> str:
    if entry.text() == foreigner:
        raise entry.fault(f"{foreigner} is the other system's administrator. Change it, or OSType.")
    return entry.text()


def _listener(entry: Field) -> Listener:
    parts = entry.parts(["local_address", "local_port"], ["Transport Protocol"])
    typed = parts["local_address"].text()
    try:
        address = IPv4Address(_NAMED_ADDRESSES.get(typed, typed))
    except AddressValueError:
        raise parts["local_address"].fault(f"{typed!r:.60} is not an IPv4 address.") from None
    return Listener(str(address), parts["local_port"].whole(1, 65535))


def _user(entry: Field, foreigner: str) -> User:
    parts = entry.parts(["Username"], ["UID", "Password", "Groups", "Bruteforceable"])
    groups = (each.parts(["Group Name", "GID"]) for each in parts["Groups"].items())
    return User(
        _username(parts["Username"], foreigner),
        parts["UID"].text_or_none(),
        parts["Password"].text_or_none(),
        tuple((each["Group Name"].text(), each["GID"].whole(0, 2**32)) for each in groups),
        parts["Bruteforceable"].flag(),
    )


def _service_pid(services: Field, processes: tuple[Process, ...]) -> int | None:
    service = services.parts([], [SERVICE])[SERVICE]
    if service.value is None:
        return None
    parts = service.parts(["active", "PID"])
    pid = parts["PID"].whole(1, 65535)
    own = [each for each in processes if each.pid == pid or each.name == SERVICE]
    facts = [(each.pid, each.name, each.user in ROOT_USERS, each.listeners) for each in own]
    if not parts["active"].flag() or facts != [(pid, SERVICE, True, ())]:
        raise service.fault(
            f"It must be active, and its PID that of the one process named {SERVICE}, which runs "
            "as root or SYSTEM and has no connections."
        )
    return pid
