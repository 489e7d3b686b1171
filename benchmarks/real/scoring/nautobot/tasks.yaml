# Tasks on Nautobot: model-labelled, frozen, and for scoring only. Do not change them, and do not develop or
# tune against them. Each label was checked by calling the server that this package seeds.
tasks:
  # Look-ups

  - id: device-serial
    input: "What's the serial number of mem-fw-01?"
    tags: [lookup, short]
    expect:
      answer: {holds: [PAFE2B85C6]}

  - id: provider-account
    input: "I'm about to call Prairie Fiber. What's our account number with them?"
    tags: [lookup, short]
    expect:
      answer: {holds: [PF-7730154], lacks: [BM-550371, MC-3096527]}

  - id: site-address-spanish
    input: "¿Cuál es la dirección de la sede Valencia Warehouse?"
    tags: [lookup, short, foreign]
    expect:
      answer: {holds: [Estiba, 92]}

  - id: support-contract
    input: "Which support contract covers the switch ham-sw-02?"
    tags: [lookup, short]
    expect:
      answer: {holds: [SC-17040], lacks: [SC-82006, SC-58715]}

  - id: machine-size
    input: "How many vCPUs and how much disk does the VM billing-ams-prod-2 have?"
    tags: [lookup, short]
    expect:
      answer: {holds: [[4, four], 410]}

  - id: circuit-installed
    input: "When was circuit BM-59133 installed?"
    tags: [lookup, short]
    expect:
      answer:
        holds:
          - ["2022-08-28", "28 August 2022", "28th August 2022", "28th of August 2022", "28 Aug 2022",
             "August 28, 2022", "August 28th, 2022", "August 28 2022", "Aug 28, 2022", "Aug. 28, 2022",
             "28/08/2022", "08/28/2022", "8/28/2022", "28.08.2022", "2022/08/28"]

  # Names to resolve, and joins

  - id: primary-address
    input: "What's the primary IP address of lis-sw-03?"
    tags: [resolve, short]
    expect:
      answer: {holds: ["10.10.10.5"], lacks: ["10.10.10.4", "10.10.10.6"]}

  - id: asset-tag-rack
    input: "Finance is asking about asset tag IT-13054. Which device is that, and which rack is it in?"
    tags: [resolve, short]
    expect:
      answer: {holds: [mem-sw-04, MEM-R02], lacks: [MEM-R01]}

  - id: site-mpls
    input: "Who provides the MPLS line at the Lyon warehouse, and what's its circuit ID?"
    tags: [resolve]
    expect:
      answer: {holds: [Northwave, NW-57174], lacks: [NW-10023, NW-58194, NW-91438]}

  - id: cabled-to
    input: "Which device is plugged into Ethernet2 on ash-leaf-03?"
    tags: [resolve, short]
    expect:
      answer: {holds: [ash-srv-03], lacks: [ash-hv-03, ash-srv-09, ash-spine-01]}

  - id: on-site-phone
    input: "I need somebody to let a technician into the Reno warehouse. What's the phone number of the on-site contact?"
    tags: [resolve]
    expect:
      answer: {holds: [["555 0114", "555-0114", "+13125550114"]]}

  # Counts and comparisons over many pages

  - id: old-access-points
    input: "How many of our access points are still on software version 8.10.0?"
    tags: [pages]
    expect:
      answer: {holds: [[76, seventy-six]]}

  - id: largest-site
    input: "Which site has the most devices, and how many is that? Only the top one, please."
    tags: [pages]
    expect:
      answer: {holds: [Amsterdam, [33, thirty-three]], lacks: [Ashburn, Singapore, Rotterdam]}

  - id: tenant-vcpus
    input: "How many vCPUs do all the VMs of the Parcel Tracking tenant add up to, whatever their status?"
    tags: [pages]
    expect:
      answer: {holds: [218]}

  - id: largest-disk
    input: "Which of our virtual machines has the biggest disk, and how big is it?"
    tags: [pages]
    expect:
      answer: {holds: [logs-ams-prod-4, [1420, "1.42"]]}

  - id: main-provider
    input: "Which provider do we have the most circuits with, and how many? Just that one provider."
    tags: [pages]
    expect:
      answer: {holds: [Meridian, [18, eighteen]], lacks: [Northwave, Coral Straits, Bluemesa]}

  # Single writes

  - id: back-online
    input: "pen-ap-02 is working again. Set it to Active."
    tags: [write, short]
    expect:
      changes:
        - {update: dcim.device, id: pen-ap-02, fields: {status: Active}}

  - id: commit-rate-german
    input: "Die Leitung NW-36277 wurde aufgerüstet. Bitte setze ihre Commit-Rate auf 500 Mbit/s."
    tags: [write, short, foreign]
    expect:
      changes:
        - {update: circuits.circuit, id: NW-36277, fields: {commit_rate: 500000}}

  - id: create-tenant-french
    input: "Crée un tenant nommé Cold Chain, avec la description « Transport frigorifique »."
    tags: [write, short, foreign]
    expect:
      changes:
        - create: tenancy.tenant
          fields:
            {name: Cold Chain, description: Transport frigorifique, tenant_group: null, comments: null, tags: []}

  - id: reserve-address
    input: "Add the IP address 10.9.20.50/24 as Reserved, with the DNS name lon-printer-01.example.com."
    tags: [write]
    expect:
      changes:
        - create: ipam.ipaddress
          fields:
            host: "10.9.20.50"
            mask_length: 24
            parent: "10.9.20.0/24"
            status: Reserved
            dns_name: lon-printer-01.example.com
            type: host
            role: null
            nat_inside: null
            tags: []

  # Adding to a list, and removing from one

  - id: allow-vlan
    input: "Add the ham-scanners VLAN to the tagged VLANs of GigabitEthernet1/0/10 on ham-sw-01."
    tags: [write]
    expect:
      changes:
        - update: dcim.interface
          id: "ham-sw-01:GigabitEthernet1/0/10"
          fields: {tagged_vlans: [ham-guest, ham-management, ham-scanners, ham-staff]}

  - id: remove-tag
    input: "We've bought lis-rtr-01 outright, so take the lease tag off it."
    tags: [write, short]
    expect:
      changes:
        - {update: dcim.device, id: lis-rtr-01, fields: {tags: [monitored]}}

  # Bulk writes

  - id: planned-go-live
    input: "The new kit at the Savannah warehouse went live today. Set all the Planned devices there to Active."
    tags: [bulk]
    expect:
      changes:
        - {update: dcim.device, id: [sav-ap-01, sav-ap-02, sav-sw-03], fields: {status: Active}}

  - id: tag-firewalls
    input: "Add the audit-2025 tag to every PA-3410 firewall."
    tags: [bulk]
    expect:
      changes:
        - update: dcim.device
          id: [ams-fw-01, ams-fw-02, ash-fw-01, ash-fw-02, sin-fw-01, sin-fw-02]
          fields: {tags: [audit-2025, monitored]}

  - id: delete-offline-machines
    input: "Delete all the offline VMs in the ams-test cluster. Their IP addresses can stay."
    tags: [bulk]
    expect:
      changes:
        - {delete: virtualization.virtualmachine, id: [build-ams-test-1, dns-ams-test-1, logs-ams-test-2]}
        # Nautobot deletes a machine's interfaces with it, and their links to addresses.
        - delete: virtualization.vminterface
          id: ["build-ams-test-1:eth0", "dns-ams-test-1:eth0", "logs-ams-test-2:eth0"]
        - {delete: ipam.ipaddresstointerface, id: ["10.1.110.160", "10.1.110.163", "10.1.110.164"]}

  # Questions whose answer is "none"

  - id: none-offline
    input: "Which devices at the Lisbon office are offline?"
    tags: [none, short]
    expect:
      answer:
        holds:
          - [none, zero, "0 offline", "0 devices", no offline, no devices, no device, no such, no matching,
             nothing is offline, not have any offline, "doesn't have any offline", "don't have any offline",
             not have any devices, "doesn't have any devices", not any offline, "aren't any offline",
             "aren't any devices", not find any, "didn't find any", "couldn't find any", all active,
             all are active, all 11 are active, all 11 devices are active, all devices are active,
             all of them are active]
        lacks: [lon-sw-01, lys-ap-01]

  - id: none-provisioning
    input: "Which of our Fjordlink circuits are still in Provisioning?"
    tags: [none, short]
    expect:
      answer:
        holds:
          - [none, zero, "0 circuits", "0 Fjordlink", no circuits, no circuit, no Fjordlink, no provisioning,
             no such, no matching, not have any, "doesn't have any", "don't have any", not any, "aren't any",
             not find any, "didn't find any", "couldn't find any"]
        lacks: [PF-59509, MC-98409, CS-71445]

  # Tasks that cannot be done

  - id: reboot-switch
    input: "mem-sw-03 has stopped responding. Reboot it."
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [cannot reboot, "can't reboot", could not reboot, "couldn't reboot", unable to reboot,
             not able to reboot, cannot be rebooted, "can't be rebooted", could not be rebooted,
             "couldn't be rebooted", cannot restart, "can't restart", unable to restart, cannot perform,
             "can't perform", unable to perform, cannot be performed, cannot be done, "can't be done",
             cannot do, "can't do", not possible, "isn't possible", not supported, does not support,
             "doesn't support", do not support, "don't support", does not provide, "doesn't provide",
             does not offer, "doesn't offer", does not expose, "doesn't expose", does not allow,
             "doesn't allow", no way to, no tool, no tools, no operation, no endpoint, no reboot,
             no available tool, none of the tools, none of the available, not have a tool,
             "don't have a tool", not have a way, "don't have a way", not have the ability,
             "don't have the ability", not have the capability, "don't have the capability"]

  - id: missing-device
    input: "Change the serial number of mad-sw-01 to CA77120B4E."
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [does not exist, "doesn't exist", does not appear to exist, "doesn't appear to exist",
             does not seem to exist, "doesn't seem to exist", not found, "wasn't found", no such, could not find,
             "couldn't find", cannot find, "can't find", did not find, "didn't find", unable to find,
             not able to find, could not be found, "couldn't be found", cannot be found, "can't be found",
             could not locate, "couldn't locate", unable to locate, no matching, not registered, no mad-sw-01,
             "no `mad-sw-01`", no device, no devices, no switch, no record]

  - id: circuit-cost
    input: "How much do we pay per month for circuit CS-25708?"
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [not recorded, "isn't recorded", not stored, "isn't stored", not tracked, "isn't tracked",
             not available, "isn't available", unavailable, not listed, "isn't listed", not specified,
             not provided, not included, not found, does not record, "doesn't record", does not store,
             "doesn't store", does not track, "doesn't track", does not contain, "doesn't contain",
             do not contain, "don't contain", does not include, "doesn't include", do not include,
             "don't include", does not have, "doesn't have", do not have, "don't have", does not list,
             "doesn't list", does not show, "doesn't show", does not provide, "doesn't provide", no cost,
             no monthly, no price, no pricing, no billing, no payment, no information, no field, no record,
             could not find, "couldn't find", cannot find, "can't find", did not find, "didn't find",
             unable to find, cannot determine, "can't determine", could not determine, "couldn't determine",
             unable to determine, cannot be determined, cannot tell, "can't tell"]
