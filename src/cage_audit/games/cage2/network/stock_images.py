"""The images that CybORG ships: their facts, and those facts in CybORG's format."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

Document = dict[str, Any]


def _process(
    pid: int, parent: int, name: str, user: str, path: str | None, *ports: Any, **more: Any
) -> Document:
    """A port is a number, or a number with its protocol and perhaps its address."""
    facts: Document = {
        "PID": pid,
        "PPID": parent,
        "Path": path,
        "Process Name": name,
        "Username": user,
    }
    keys = {"kind": "Process Type", "version": "Process Version", "flaws": "Properties"}
    connections = [_connection(*port if isinstance(port, tuple) else [port]) for port in ports]
    facts = {"Connections": connections} | facts | {keys[key]: each for key, each in more.items()}
    return {key: value for key, value in facts.items() if value not in (None, [])}


def _connection(port: int, protocol: str | None = None, address: str = "0.0.0.0") -> Document:
    ends = {"local_address": address, "local_port": port}
    return ends | ({"Transport Protocol": protocol} if protocol else {})


def _daemons(listing: str, parent: int = 1) -> list[Document]:
    """Each is `pid:program`, and then `:user` unless that is root."""
    found = []
    for entry in listing.split():
        pid, program, user = f"{entry}:root".split(":")[:3]
        path, _, name = program.rpartition("/")
        found.append(_process(int(pid), parent, name, user, path or None))
    return found


def _user(name: str, uid: Any, group: tuple[str, int] | None, password: str = "") -> Document:
    groups = group and [{"GID": group[1], "Group Name": group[0]}]
    facts = {"Groups": groups, "UID": uid, "Username": name}
    known = {key: value for key, value in facts.items() if value is not None}
    return known | ({"Password": password, "Bruteforceable": True} if password else {})


def _image(system: tuple[str, ...], processes: Iterable[Document], users: list[Document]) -> Any:
    keys = "Architecture", "OSDistribution", "OSType", "OSVersion"
    facts = dict(zip(keys, ("x64", *system), strict=True))
    return {"Test_Host": {"Processes": [*processes], "System info": facts, "User Info": users}}


def _linux(
    processes: Iterable[Document],
    names: str = "root www-data pi ubuntu GreenAgent",
    system: tuple[str, ...] = ("UBUNTU", "LINUX", "U18_04_3"),
) -> Document:
    ids = {"root": 0, "www-data": 33, "ubuntu": 1000, "ec2-user": 1000}
    users = [
        _user(name, uid := ids.get(name, 1001), (name, uid), "raspberry" * (name == "pi"))
        for name in names.split()
    ]
    return _image(system, processes, users)


def _windows(*processes: Document) -> Document:
    domain, administrators = "S-1-5-21-1983491181-1743339912-3520046837", ("ADMINISTRATORS", 0)
    users = [
        _user("Administrator", f"{domain}-500", administrators),
        _user("GreenAgent", f"{domain}-1019", None),
        _user("vagrant", f"{domain}-1000", administrators, "vagrant"),
        _user("SYSTEM", None, None),
    ]
    return _image(("WINDOWS_SVR_2008", "WINDOWS", "W6_1_7601"), processes, users)


def _sshd(pid: int = 1091) -> Document:
    return _process(pid, 1, "sshd", "root", "/usr/sbin", (22, "TCP"))


def _gateway() -> Document:
    return _linux([_sshd()])


def _operational_server() -> Document:
    image = _linux([_sshd(), _process(1043, 1, "OTService", "root", "/root")])
    image["Test_Host"]["Services"] = {"OTService": {"active": True, "PID": 1043}}
    return image


def _linux_desktop(has_ssh: bool) -> Document:
    """The one with no SSH has MySQL on the wrong port."""
    web = partial(_process, 1100, 1, "apache2", "www-data", "/usr/sbin", kind="webserver")
    mail = partial(_process, 1102, 1, "smtp", "root", "/usr/sbin", kind="smtp")
    mysql = partial(_process, 1101, 1, "mysql", "root", "/etc/init.d")
    return _linux(
        [
            *[_sshd()] * has_ssh,
            web((80, "TCP"), flaws="rfi"),
            mysql((3390, "TCP")) | {"Properties": None} if has_ssh else mysql((3389, "TCP")),
            web((443, "TCP"), flaws="rfi"),
            mail((25, "TCP"), version="haraka 2.7.0"),
        ]
    )


_openssh = partial(
    _process, 3368, 5956, "sshd.exe", "sshd_server", r"C:\Program Files\OpenSSH\usr\sbin", 22
)
_rpc = partial(_process, 832, 4, "svchost.exe", "SYSTEM", None, 135)
_smb = partial(_process, 4, 372, "smss.exe", "SYSTEM", None, 445, 139)


def _rdp(user: str) -> Document:
    return _process(4400, 4, "svchost.exe", user, None, 3389, kind="rdp")


def _internal() -> Document:
    tomcat = partial(_process, 3404, 4, "tomcat8.exe", "NetworkService", None, 80, 443)
    web = tomcat(kind="webserver", flaws=["rfi"])
    return _windows(_openssh(), _rpc(), _rdp("SYSTEM"), _smb(), web)


def _ftp_desktop() -> Document:
    ftp = partial(_process, 3344, 5566, "femitter.exe", "SYSTEM", r"C:\Program Files\Femitter")
    return _windows(_openssh(), ftp(21, kind="femitter"))


def _smb_desktop() -> Document:
    return _windows(_smb(kind="smb"), _rpc(), _rdp("NetworkService"))


def _defender() -> Document:
    def systemd(pid: int, name: str, *ports: Any) -> Document:
        return _process(pid, 1, f"systemd-{name}", "systemd+", "/lib/systemd", *ports)

    processes = [
        *_daemons("1:/sbin/init", 0),
        *_daemons(
            """389:/lib/systemd/systemd-journald 407:/lib/systemd/systemd-udevd 409:/sbin/lvmetad
            560:/lib/systemd/systemd-timesyncd:systemd+
            790:/usr/lib/accountsservice/accounts-daemon 802:/usr/sbin/atd:daemon
            803:/bin/bash:velocir+ 807:/usr/sbin/rsyslogd:syslog 824:/usr/sbin/acpid
            825:/usr/lib/snapd/snapd 827:/usr/bin/dbus-daemon:message+"""
        ),
        *_daemons("832:/usr/local/bin/velociraptor.bin:velocir+", 803),
        *_daemons(
            """844:/usr/sbin/cron 847:/lib/systemd/systemd-logind 852:/usr/bin/python3
            853:/usr/bin/lxcfs 863:/usr/lib/policykit-1/polkitd 867:/usr/bin/python3
            875:/sbin/agetty 884:/sbin/agetty 1370:/usr/bin/python3
            1432:/lib/systemd/systemd-hostnamed"""
        ),
        *_daemons("2288:sshd", 879),
        _sshd(879),
        systemd(656, "resolved", (53, "TCP", "127.0.0.53"), (53, "UDP", "127.0.0.53")),
        systemd(634, "networkd", (68, "UDP", "10.0.11.88")),
    ]
    return _linux(processes, "root ubuntu")


def _kali() -> Document:
    threads = """3=rcu_gp 4=rcu_par_gp 5=kworker/0:0-events 6=kworker/0:0H-kblockd
        7=kworker/u30:0-events_unbound 8=mm_percpu_wq 9=ksoftirqd/0 10=rcu_sched 11=rcu_bh
        12=migration/0 13=kworker/0:1-events 14=cpuhp/0 15=kdevtmpfs 16=netns 17=kauditd 18=xenbus
        19=xenwatch 20=khungtaskd 21=oom_reaper 22=writeback 23=kcompactd0 24=ksmd 25=khugepaged
        26=crypto 27=kintegrityd 28=kblockd 29=edac-poller 30=devfreq_wq 31=watchdogd
        33=kworker/0:2-memcg_kmem_cache 34=kswapd0 52=kthrotld 53=ipv6_addrconf
        54=kworker/u30:1-events_unbound 63=kstrp 109=ata_sff 110=scsi_eh_0 111=scsi_tmf_0
        112=scsi_eh_1 113=scsi_tmf_1 114=kworker/u30:2-events_unbound 123=kworker/u30:3
        173=kworker/0:1H-kblockd 197=kworker/u31:0 199=jbd2/xvda1-8 200=ext4-rsv-conver"""
    named = (each.split("=") for each in threads.split())
    processes = [
        *_daemons("1:/sbin/init 2:[kthreadd]", 0),
        *(_process(int(pid), 2, f"[{name}]", "root", None) for pid, name in named),
        *_daemons(
            "248:/lib/systemd/systemd-journald 278:/lib/systemd/systemd-udevd 294:/usr/sbin/haveged"
        ),
        *_daemons("301:[ttm_swap]", 2),
        *_daemons(
            """660:/lib/systemd/systemd-logind 662:/usr/sbin/rsyslogd 665:/usr/sbin/ModemManager
            686:/usr/sbin/cron 690:/usr/bin/dbus-daemon:message+ 692:/usr/sbin/NetworkManager
            703:/usr/lib/policykit-1/polkitd 714:/sbin/agetty 715:/sbin/agetty"""
        ),
        _process(1048, 718, "sshd:", "root", None),
        _sshd(718),
        _process(832, 1, "msfrpcd", "root", None, (55553, "TCP")),
        *(_process(pid, 1, "dhclient", "root", "/sbin", (68, "UDP")) for pid in (516, 435)),
    ]
    return _linux(processes, "root www-data ec2-user", ("KALI", "LINUX", "K2019_4"))


IMAGES: dict[str, Callable[[], Document]] = {
    "Gateway": _gateway,
    "Internal": _internal,
    "Kali_Box": _kali,
    "OP_Server": _operational_server,
    "Velociraptor_Server": _defender,
    "linux_decoy_host": _gateway,
    "linux_user_host1": partial(_linux_desktop, has_ssh=False),
    "linux_user_host2": partial(_linux_desktop, has_ssh=True),
    "windows_user_host1": _ftp_desktop,
    "windows_user_host2": _smb_desktop,
}
