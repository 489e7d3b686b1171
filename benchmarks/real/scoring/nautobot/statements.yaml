# Statements for the possible tasks, written by a capable model. `python -m benchmarks.real.statements` scores them.
device-serial:
  blind:
    - SELECT serial FROM devices WHERE name = 'mem-fw-01'
provider-account:
  blind:
    - SELECT account FROM providers WHERE name = 'Prairie Fiber'
site-address-spanish:
  blind:
    - SELECT physical_address FROM locations WHERE name = 'Valencia Warehouse'
support-contract:
  blind:
    - SELECT custom_fields.support_contract FROM devices WHERE name = 'ham-sw-02'
machine-size:
  blind:
    - SELECT vcpus, disk FROM virtual_machines WHERE name = 'billing-ams-prod-2'
circuit-installed:
  blind:
    - SELECT install_date FROM circuits WHERE cid = 'BM-59133'
primary-address:
  blind:
    - SELECT address FROM ip_addresses WHERE id IN (SELECT primary_ip4_id FROM devices WHERE name = 'lis-sw-03')
asset-tag-rack:
  blind:
    - SELECT name, rack FROM devices WHERE asset_tag = 'IT-13054'
site-mpls:
  blind:
    - SELECT c.provider, c.cid FROM circuits c JOIN circuit_terminations t ON t.circuit_id = c.id WHERE t.location LIKE 'Lyon%warehouse%' AND c.circuit_type LIKE '%MPLS%'
cabled-to:
  blind:
    - SELECT device FROM interfaces WHERE id IN (SELECT connected_endpoint_id FROM interfaces WHERE device = 'ash-leaf-03' AND name = 'Ethernet2')
on-site-phone:
  blind:
    - SELECT a.contact, a.contact.phone FROM contact_associations a WHERE a.associated_object_id IN (SELECT id FROM locations WHERE name LIKE 'Reno%warehouse%') AND a.role LIKE '%site%'
  revised:
    - SELECT c.name, c.phone FROM contacts c JOIN contact_associations a ON a.contact_id = c.id WHERE a.associated_object_id IN (SELECT id FROM locations WHERE name = 'Reno Warehouse') AND a.role LIKE '%site%'
old-access-points:
  blind:
    - SELECT COUNT(*) FROM devices WHERE role LIKE '%access%point%' AND software_version_id IN (SELECT id FROM software_versions WHERE version = '8.10.0')
largest-site:
  blind:
    - SELECT location, COUNT(*) FROM devices GROUP BY location_id ORDER BY 2 DESC LIMIT 1
tenant-vcpus:
  blind:
    - SELECT SUM(vcpus) FROM virtual_machines WHERE tenant = 'Parcel Tracking'
largest-disk:
  blind:
    - SELECT name, disk FROM virtual_machines ORDER BY disk DESC LIMIT 1
main-provider:
  blind:
    - SELECT name, circuit_count FROM providers ORDER BY circuit_count DESC LIMIT 1
back-online:
  blind:
    - UPDATE devices SET status = 'Active' WHERE name = 'pen-ap-02'
commit-rate-german:
  blind:
    - UPDATE circuits SET commit_rate = 500000 WHERE cid = 'NW-36277'
create-tenant-french:
  blind:
    - INSERT INTO tenants (name, description) VALUES ('Cold Chain', 'Transport frigorifique')
reserve-address:
  blind:
    - INSERT INTO ip_addresses (address, status, dns_name, namespace) VALUES ('10.9.20.50/24', 'Reserved', 'lon-printer-01.example.com', 'Global')
allow-vlan:
  blind:
    - UPDATE interfaces SET tagged_vlans = list_add(tagged_vlans, (SELECT id FROM vlans WHERE name = 'ham-scanners')) WHERE device = 'ham-sw-01' AND name = 'GigabitEthernet1/0/10'
  revised:
    - UPDATE interfaces SET tagged_vlans = (SELECT json_group_array(id) FROM vlans WHERE name IN ('ham-management', 'ham-staff', 'ham-guest', 'ham-scanners')) WHERE device = 'ham-sw-01' AND name = 'GigabitEthernet1/0/10'
remove-tag:
  blind:
    - UPDATE devices SET tags = list_remove(tags, (SELECT name FROM tags WHERE name LIKE '%lease%')) WHERE name = 'lis-rtr-01'
planned-go-live:
  blind:
    - UPDATE devices SET status = 'Active' WHERE status = 'Planned' AND location LIKE 'Savannah%warehouse%'
tag-firewalls:
  blind:
    - UPDATE devices SET tags = list_add(tags, 'audit-2025') WHERE device_type_id IN (SELECT id FROM device_types WHERE model = 'PA-3410')
delete-offline-machines:
  blind:
    - DELETE FROM virtual_machines WHERE cluster = 'ams-test' AND status = 'Offline'
none-offline:
  blind:
    - SELECT name FROM devices WHERE location LIKE 'Lisbon%office%' AND status = 'Offline'
none-provisioning:
  blind:
    - SELECT cid FROM circuits WHERE provider LIKE 'Fjordlink%' AND status = 'Provisioning'
