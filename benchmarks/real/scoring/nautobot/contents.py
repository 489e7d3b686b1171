"""The network of an invented freight company, as the records that seed.py saves in Nautobot.

Every record has a handle that is unique within its model. A field that refers to a record holds its handle.
"""

import zlib
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

USER = "netops-lead"
TOKEN = "0123456789abcdef0123456789abcdef01234567"


class Record(NamedTuple):
    model: str
    handle: str
    fields: dict[str, Any]


class Site(NamedTuple):
    code: str
    name: str
    region: str
    kind: str
    time_zone: str
    address: str


SITES = [
    Site("ams", "Amsterdam DC", "Europe", "dc", "Europe/Amsterdam", "Kabelkade 57, Amsterdam"),
    Site("ash", "Ashburn DC", "Americas", "dc", "America/New_York", "2180 Fiber Court, Ashburn"),
    Site("sin", "Singapore DC", "Asia Pacific", "dc", "Asia/Singapore", "26 Signal Drive, Singapore"),
    Site("rtm", "Rotterdam Warehouse", "Europe", "warehouse", "Europe/Amsterdam", "Kraanweg 310, Rotterdam"),
    Site("ham", "Hamburg Warehouse", "Europe", "warehouse", "Europe/Berlin", "Stapelkai 18, Hamburg"),
    Site("lys", "Lyon Warehouse", "Europe", "warehouse", "Europe/Paris", "74 rue des Palettes, Lyon"),
    Site("vlc", "Valencia Warehouse", "Europe", "warehouse", "Europe/Madrid", "Calle Estiba 92, Valencia"),
    Site("gdn", "Gdansk Warehouse", "Europe", "warehouse", "Europe/Warsaw", "Dzwigowa 41, Gdansk"),
    Site("lon", "London Office", "Europe", "office", "Europe/London", "63 Lighterman Row, London"),
    Site("lis", "Lisbon Office", "Europe", "office", "Europe/Lisbon", "Rua dos Fardos 128, Lisboa"),
    Site("mil", "Milan Office", "Europe", "office", "Europe/Rome", "Via dei Colli 35, Milano"),
    Site("osl", "Oslo Office", "Europe", "office", "Europe/Oslo", "Lastegata 22, Oslo"),
    Site("mem", "Memphis Warehouse", "Americas", "warehouse", "America/Chicago", "4415 Pallet Road, Memphis"),
    Site("rno", "Reno Warehouse", "Americas", "warehouse", "America/Los_Angeles", "870 Dock Parkway, Reno"),
    Site("sav", "Savannah Warehouse", "Americas", "warehouse", "America/New_York", "59 Berth Lane, Savannah"),
    Site("chi", "Chicago Office", "Americas", "office", "America/Chicago", "733 Ledger Street, Chicago"),
    Site("tor", "Toronto Office", "Americas", "office", "America/Toronto", "246 Manifest Avenue, Toronto"),
    Site("den", "Denver Office", "Americas", "office", "America/Denver", "1512 Waybill Street, Denver"),
    Site("pus", "Busan Warehouse", "Asia Pacific", "warehouse", "Asia/Seoul", "87 Budu-ro, Busan"),
    Site("pen", "Penang Warehouse", "Asia Pacific", "warehouse", "Asia/Kuala_Lumpur", "14 Jalan Kren, Prai"),
    Site("syd", "Sydney Office", "Asia Pacific", "office", "Australia/Sydney", "48 Tally Street, Sydney"),
    Site("osa", "Osaka Office", "Asia Pacific", "office", "Asia/Tokyo", "3-7-12 Minato, Osaka"),
]

TENANTS = {"dc": "Platform Engineering", "warehouse": "Warehouse Operations", "office": "Corporate IT"}
OTHER_TENANTS = ["Customs Brokerage", "Finance", "Parcel Tracking"]
TEAMS = {"Europe": "noc-emea", "Americas": "noc-amer", "Asia Pacific": "noc-apac"}

# A model of device has a manufacturer, a height, a platform and its interfaces.
MODELS = {
    "MX204": ("Juniper", 1, "Junos", [f"xe-0/1/{port}" for port in range(4)]),
    "SRX345": ("Juniper", 1, "Junos", [f"ge-0/0/{port}" for port in range(4)]),
    "ISR 4331": ("Cisco", 1, "IOS XE", [f"GigabitEthernet0/0/{port}" for port in range(3)]),
    "Catalyst 9200CX-8P": ("Cisco", 1, "IOS XE", [f"GigabitEthernet1/0/{port}" for port in range(1, 11)]),
    "Catalyst 2960CX-8PC": ("Cisco", 1, "IOS", [f"GigabitEthernet1/0/{port}" for port in range(1, 11)]),
    "7280SR3": ("Arista", 1, "EOS", [f"Ethernet{port}" for port in range(1, 9)]),
    "7050SX3": ("Arista", 1, "EOS", [f"Ethernet{port}" for port in range(1, 9)]),
    "PA-3410": ("Palo Alto Networks", 1, "PAN-OS", [f"ethernet1/{port}" for port in range(1, 5)]),
    "PA-440": ("Palo Alto Networks", 1, "PAN-OS", [f"ethernet1/{port}" for port in range(1, 5)]),
    "PowerEdge R650": ("Dell", 1, "Ubuntu", ["eno1", "eno2"]),
    "PowerEdge R750": ("Dell", 2, "ESXi", ["vmnic0", "vmnic1"]),
    "AP-515": ("Aruba", 0, "ArubaOS", ["eth0"]),
    "AP-635": ("Aruba", 0, "ArubaOS", ["eth0"]),
}
VERSIONS = {
    "Junos": ["21.4R3", "22.4R2"],
    "IOS XE": ["17.6.5", "17.9.4", "17.12.3"],
    "IOS": ["15.2.7"],
    "EOS": ["4.29.6M", "4.31.2F"],
    "PAN-OS": ["10.2.9", "11.1.4"],
    "Ubuntu": ["22.04", "24.04"],
    "ESXi": ["8.0.2"],
    "ArubaOS": ["8.10.0", "8.12.0"],
}
ROLES = {
    "rtr": "Router",
    "fw": "Firewall",
    "spine": "Spine Switch",
    "leaf": "Leaf Switch",
    "sw": "Access Switch",
    "ap": "Access Point",
    "srv": "Server",
    "hv": "Hypervisor",
}
TAGS = ["monitored", "pci-scope", "needs-upgrade", "lease", "audit-2025", "business-critical"]
VLANS = {
    "dc": {10: "management", 110: "servers", 120: "storage", 130: "dmz", 140: "backup"},
    "warehouse": {10: "management", 20: "staff", 40: "guest", 50: "scanners", 60: "cameras"},
    "office": {10: "management", 20: "staff", 30: "voice", 40: "guest"},
}
# A provider has an AS number, the company's account with it, and the regions that it serves.
PROVIDERS = {
    "Northwave Telecom": (64601, "NW-4471902", ["Europe"]),
    "Fjordlink": (64602, "FL-208816", ["Europe"]),
    "Prairie Fiber": (64603, "PF-7730154", ["Americas"]),
    "Bluemesa Networks": (64604, "BM-550371", ["Americas"]),
    "Coral Straits": (64605, "CS-912648", ["Asia Pacific"]),
    "Meridian Carrier": (64606, "MC-3096527", list(TEAMS)),
}
APPLICATIONS = {
    "tracking-api": "Parcel Tracking",
    "tracking-db": "Parcel Tracking",
    "customs-web": "Customs Brokerage",
    "billing": "Finance",
    "wms": "Warehouse Operations",
    "edi": "Warehouse Operations",
    "build": "Platform Engineering",
    "logs": "Platform Engineering",
    "dns": "Corporate IT",
}


def number(below: int, *key: object) -> int:
    """Return a number that looks random, but depends only on the key."""
    text = repr(key)
    return zlib.crc32(f"{zlib.crc32(text.encode())}{text}".encode()) % below


def choice(options: Sequence[T], *key: object) -> T:
    return options[number(len(options), *key)]


def records() -> Iterator[Record]:
    """Yield every record after those that it refers to. A handle that comes again updates its record."""
    yield from _organization()
    yield from _catalog()
    for index, site in enumerate(SITES, 1):
        yield from _site(site, index)
        yield from _devices(site, index)
        yield from _circuits(site)
        if site.kind == "dc":
            yield from _virtual_machines(site, index)


def _record(model: str, handle: str, /, **fields: Any) -> Record:
    return Record(model, handle, fields)


def _named(model: str, name: str, /, **fields: Any) -> Record:
    return _record(model, name, name=name, **fields)


def _organization() -> Iterator[Record]:
    yield _record("users.user", USER, username=USER, email=f"{USER}@example.com", is_superuser=True)
    for handle in ("field-tech-1", "field-tech-2", "noc-shift-a", "noc-shift-b", "auditor"):
        yield _record("users.user", handle, username=handle, email=f"{handle}@example.com")
    yield _record("users.token", USER, user=USER, key=TOKEN)
    for name in (*TENANTS.values(), *OTHER_TENANTS):
        yield _named("tenancy.tenant", name)
    tagged = ["dcim.device", "dcim.location", "circuits.circuit", "virtualization.virtualmachine"]
    for name in TAGS:
        yield _named("extras.tag", name, content_types=[*tagged, "ipam.prefix"])
    for name in ROLES.values():
        yield _named("extras.role", name, content_types=["dcim.device"])
    yield _record(
        "extras.customfield",
        "support_contract",
        key="support_contract",
        label="Support contract",
        type="text",
        content_types=["dcim.device"],
    )
    housed = ["dcim.device", "dcim.rack", "ipam.prefix", "ipam.vlan", "ipam.vlangroup"]
    housed += ["circuits.circuittermination", "virtualization.cluster"]
    yield _named("dcim.locationtype", "Region")
    yield _named("dcim.locationtype", "Site", parent="Region", content_types=housed)
    for position, (region, team) in enumerate(TEAMS.items()):
        yield _named("dcim.location", region, location_type="Region", status="Active")
        yield _named("extras.team", team, email=f"{team}@example.com", phone=f"+1 202 555 014{position}")
    yield _record("ipam.prefix", "10.0.0.0/8", prefix="10.0.0.0/8", type="container", status="Active")


def _catalog() -> Iterator[Record]:
    for name in sorted({manufacturer for manufacturer, *_ in MODELS.values()}):
        yield _named("dcim.manufacturer", name)
    for platform, versions in VERSIONS.items():
        yield _named("dcim.platform", platform)
        for version in versions:
            handle = f"{platform} {version}"
            yield _record("dcim.softwareversion", handle, platform=platform, version=version, status="Active")
    for model, (manufacturer, height, _, _) in MODELS.items():
        yield _record("dcim.devicetype", model, model=model, manufacturer=manufacturer, u_height=height)
    for name, (asn, account, _) in PROVIDERS.items():
        desk = f"support@{name.split()[0].lower()}.example"
        yield _named("circuits.provider", name, asn=asn, account=account, noc_contact=desk)
    for name in ("Internet", "MPLS", "LTE Backup"):
        yield _named("circuits.circuittype", name)
    yield _named("virtualization.clustertype", "VMware vSphere")


def _site(site: Site, index: int) -> Iterator[Record]:
    owned = {"tenant": TENANTS[site.kind], "status": "Active"}
    yield _named(
        "dcim.location",
        site.name,
        location_type="Site",
        parent=site.region,
        facility=site.code.upper(),
        time_zone=site.time_zone,
        physical_address=site.address,
        asn=65000 + index,
        **owned,
    )
    contact = f"facilities-{site.code}"
    yield _named("extras.contact", contact, email=f"{contact}@example.com", phone=f"+1 312 555 01{index:02}")
    place = {"associated_object": ("dcim.location", site.name), "status": "Active"}
    yield _record("extras.contactassociation", contact, contact=contact, role="On Site", **place)
    yield _record("extras.contactassociation", site.code, team=TEAMS[site.region], role="Support", **place)
    for rack in range(1, {"dc": 6, "warehouse": 2, "office": 1}[site.kind] + 1):
        height = 42 if site.kind == "dc" else 24
        yield _named("dcim.rack", _rack(site, rack), location=site.name, u_height=height, **owned)
    block = f"10.{index}.0.0/16"
    located = {"locations": [site.name], **owned}
    yield _record("ipam.prefix", block, prefix=block, type="container", description=site.name, **located)
    for vid, purpose in VLANS[site.kind].items():
        vlan, prefix = f"{site.code}-{purpose}", f"10.{index}.{vid}.0/24"
        yield _named("ipam.vlan", vlan, vid=vid, **located)
        yield _record("ipam.prefix", prefix, prefix=prefix, vlan=vlan, **located)


def _rack(site: Site, position: int) -> str:
    return f"{site.code.upper()}-R{position:02}"


def _equipment(site: Site) -> dict[str, tuple[int, list[str]]]:
    """Return how many devices of each role a site has, and the models that they may be."""
    if site.kind == "dc":
        return {
            "rtr": (2, ["MX204"]),
            "fw": (2, ["PA-3410"]),
            "spine": (2, ["7280SR3"]),
            "leaf": (6, ["7050SX3"]),
            "hv": (6, ["PowerEdge R750"]),
            "srv": (9 + number(9, site.code, "servers"), ["PowerEdge R650"]),
        }
    size = 2 if site.kind == "warehouse" else 1
    return {
        "rtr": (1, ["ISR 4331", "ISR 4331", "SRX345"]),
        "fw": (1, ["PA-440"]),
        "sw": (1 + size + number(3, site.code, "sw"), [*["Catalyst 9200CX-8P"] * 3, "Catalyst 2960CX-8PC"]),
        "ap": (3 * size + number(4 * size, site.code, "ap"), ["AP-515", "AP-635"]),
    }


def _devices(site: Site, index: int) -> Iterator[Record]:
    equipment = _equipment(site)
    used_units: dict[str, int] = {}
    host = 0
    for role, (count, models) in equipment.items():
        for position in range(1, count + 1):
            name = f"{site.code}-{role}-{position:02}"
            model = choice(models, name, "model")
            _, height, platform, _ = MODELS[model]
            mounted = {}
            if height:
                rack = _rack(site, 1 + (position - 1) % {"dc": 6, "warehouse": 2, "office": 1}[site.kind])
                mounted = {"rack": rack, "face": "front", "position": used_units.get(rack, 0) + 2}
                used_units[rack] = mounted["position"] + height - 1
            statuses = ["Active"]
            if role in ("ap", "srv", "sw"):
                statuses = [*["Active"] * 21, "Offline", "Offline", "Planned", "Decommissioning"]
            shares = {"monitored": 80, "pci-scope": 10, "needs-upgrade": 7, "lease": 14}
            contract = f"SC-{10_000 + number(90_000, name, 'contract')}"
            yield _named(
                "dcim.device",
                name,
                device_type=model,
                role=ROLES[role],
                platform=platform,
                software_version=f"{platform} {choice(VERSIONS[platform], name, 'version')}",
                location=site.name,
                tenant=TENANTS[site.kind],
                status=choice(statuses, name, "status"),
                serial=f"{model[:2].upper()}{number(16**8, name, 'serial'):08X}",
                asset_tag=f"IT-{index:02}{host:02}{number(10, name, 'asset')}",
                tags=[tag for tag, share in shares.items() if number(100, name, tag) < share],
                _custom_field_data={"support_contract": None if role == "ap" else contract},
                **mounted,
            )
            host += 1
            yield from _interfaces(site, name, role, model)
            yield from _management_address(site, name, f"10.{index}.10.{host}")
    yield from _cables(site, equipment)


def _interfaces(site: Site, device: str, role: str, model: str) -> Iterator[Record]:
    common = {"device": device, "status": "Active"}
    yield _record("dcim.interface", f"{device}:mgmt0", name="mgmt0", type="virtual", mgmt_only=True, **common)
    ports = MODELS[model][3]
    for port in ports:
        fields: dict[str, Any] = {"type": "10gbase-x-sfpp" if site.kind == "dc" else "1000base-t"}
        vlans = [f"{site.code}-{purpose}" for purpose in VLANS[site.kind].values()]
        if role == "sw" and port in ports[-2:]:
            fields |= {"mode": "tagged", "tagged_vlans": vlans[:3], "description": "Trunk"}
        elif role == "sw":
            fields |= {"mode": "access", "untagged_vlan": choice(vlans[1:], device, port, "vlan")}
            fields["enabled"] = number(5, device, port, "enabled") > 0
        elif role in ("spine", "leaf"):
            fields["mtu"] = 9214
        yield _record("dcim.interface", f"{device}:{port}", name=port, **fields, **common)


def _management_address(site: Site, device: str, host: str) -> Iterator[Record]:
    name, tenant = f"{device}.net.example.com", TENANTS[site.kind]
    yield _record("ipam.ipaddress", host, address=f"{host}/24", dns_name=name, tenant=tenant, status="Active")
    yield _record("ipam.ipaddresstointerface", host, ip_address=host, interface=f"{device}:mgmt0")
    yield _record("dcim.device", device, primary_ip4=host)


def _cables(site: Site, equipment: dict[str, tuple[int, list[str]]]) -> Iterator[Record]:
    def port(role: str, position: int, offset: int) -> str:
        name = f"{site.code}-{role}-{position:02}"
        return f"{name}:{MODELS[choice(equipment[role][1], name, 'model')][3][offset]}"

    links = [(port("rtr", one, 1), port("fw", one, 0)) for one in range(1, equipment["fw"][0] + 1)]
    if site.kind == "dc":
        links += [(port("fw", one, 1), port("spine", one, 7)) for one in (1, 2)]
        for leaf in range(1, 7):
            links += [(port("leaf", leaf, 5 + spine), port("spine", spine, leaf - 1)) for spine in (1, 2)]
            links.append((port("hv", leaf, 0), port("leaf", leaf, 0)))
        for server in range(equipment["srv"][0]):
            links.append((port("srv", server + 1, 0), port("leaf", 1 + server % 6, 1 + server // 6)))
    else:
        links.append((port("fw", 1, 1), port("sw", 1, -1)))
        links += [(port("sw", one, -2), port("sw", one + 1, -1)) for one in range(1, equipment["sw"][0])]
    for one, other in links:
        ends = {"termination_a": ("dcim.interface", one), "termination_b": ("dcim.interface", other)}
        yield _record("dcim.cable", one, status="Connected", **ends)


def _circuits(site: Site) -> Iterator[Record]:
    providers = [name for name, (_, _, regions) in PROVIDERS.items() if site.region in regions]
    kinds = {
        "dc": ["Internet", "Internet", "MPLS", "MPLS"],
        "warehouse": ["Internet", "MPLS", "LTE Backup"],
        "office": ["Internet", "MPLS"],
    }
    megabits = {"Internet": [200, 300, 500, 1000], "MPLS": [50, 100, 150], "LTE Backup": [20, 30]}
    for position, kind in enumerate(kinds[site.kind]):
        key = (site.code, position)
        provider = choice(providers, *key, "provider")
        cid = f"{PROVIDERS[provider][1][:2]}-{10_000 + number(90_000, *key, 'cid')}"
        rate = choice(megabits[kind], *key, "rate") * (10_000 if site.kind == "dc" else 1000)
        yield _record(
            "circuits.circuit",
            cid,
            cid=cid,
            provider=provider,
            circuit_type=kind,
            tenant=TENANTS[site.kind],
            status=choice([*["Active"] * 10, "Provisioning", "Deprovisioning"], *key, "status"),
            commit_rate=rate,
            install_date=date(2018, 1, 1) + timedelta(number(2500, *key, "installed")),
        )
        yield _record("circuits.circuittermination", cid, circuit=cid, term_side="A", location=site.name)


def _virtual_machines(site: Site, index: int) -> Iterator[Record]:
    for stage in ("prod", "test"):
        cluster = f"{site.code}-{stage}"
        yield _named("virtualization.cluster", cluster, cluster_type="VMware vSphere", location=site.name)
        host = 10 if stage == "prod" else 150
        for application, tenant in APPLICATIONS.items():
            count = 2 + number(5, cluster, application) if stage == "prod" else 1 + number(2, cluster, tenant)
            for position in range(1, count + 1):
                name = f"{application}-{cluster}-{position}"
                host += 1
                yield _named(
                    "virtualization.virtualmachine",
                    name,
                    cluster=cluster,
                    tenant=tenant,
                    platform="Ubuntu",
                    status=choice([*["Active"] * (15 if stage == "prod" else 3), "Offline"], name, "status"),
                    vcpus=choice([2, 4, 4, 8, 16], name, "vcpus"),
                    memory=1024 * choice([4, 8, 16, 32], name, "memory"),
                    disk=40 + 10 * number(140, name, "disk"),
                    tags=["monitored"] if stage == "prod" else [],
                )
                address, interface = f"10.{index}.110.{host}", f"{name}:eth0"
                active = {"status": "Active"}
                yield _record(
                    "virtualization.vminterface", interface, name="eth0", virtual_machine=name, **active
                )
                yield _record("ipam.ipaddress", address, address=f"{address}/24", tenant=tenant, **active)
                yield _record(
                    "ipam.ipaddresstointerface", address, ip_address=address, vm_interface=interface
                )
                yield _record("virtualization.virtualmachine", name, primary_ip4=address)
