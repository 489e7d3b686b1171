document: docker/swagger.yaml
tables:
  containers:
    columns: [Id, Name, Names, Image, Command, State.Status, Health.Status, RestartCount, SizeRw, HostConfig.NetworkMode]
    rows:
      - [c1a0, shopfront, [shopfront], "bakery/shop:4.2", node server.js, running, healthy, 0, 52000, edge]
      - [c2b0, shopfront-old, [shopfront-old], "bakery/shop:3.9", node server.js, exited, none, 1, 910000, edge]
      - [c3c0, orders-db, [orders-db], "postgres:16", postgres, running, healthy, 0, 6400000, backoffice]
      - [c4d0, label-printer, [label-printer], "bakery/labels:1.0", python spool.py, running, unhealthy, 17, 3000, backoffice]
      - [c5e0, mailer, [mailer], "bakery/jobs:2.1", python send_receipts.py, paused, none, 4, 18000, backoffice]
      - [c6f0, stocktake, [stocktake], "bakery/jobs:2.1", python count_flour.py, exited, none, 0, 77000, backoffice]
  images:
    columns: [Id, RepoTags, Size, Containers, Architecture, Author]
    rows:
      - [i1a0, ["bakery/shop:4.2"], 310000000, 1, amd64, Nils Aker]
      - [i2b0, ["bakery/shop:3.9"], 295000000, 1, amd64, Nils Aker]
      - [i3c0, ["bakery/labels:1.0"], 88000000, 1, arm64, Dana Roth]
      - [i4d0, ["bakery/jobs:2.1"], 140000000, 2, amd64, Dana Roth]
      - [i5e0, ["bakery/kiosk:0.3"], 720000000, 0, arm64, Dana Roth]
  volumes:
    columns: [Name, Driver, Mountpoint, Scope, CreatedAt, UsageData.Size, UsageData.RefCount]
    rows:
      - [pgdata, local, /srv/vol/pgdata, local, "2024-02-01T08:00:00Z", 9000000, 1]
      - [cake-photos, nfs, /mnt/share/photos, global, "2024-05-14T08:00:00Z", 42000000, 2]
      - [ci_cache, local, /srv/vol/ci_cache, local, "2025-01-20T08:00:00Z", 700000, 0]
      - [ci_output, local, /srv/vol/ci_output, local, "2025-02-11T08:00:00Z", 12000, 0]
  networks:
    columns: [Id, Name, Driver, Scope, Internal, Attachable, EnableIPv6]
    rows:
      - [n1a0, edge, bridge, local, false, true, true]
      - [n2b0, backoffice, bridge, local, true, true, false]
      - [n3c0, branches, overlay, swarm, false, false, false]
      - [n4d0, tills, overlay, swarm, true, true, false]
  nodes:
    columns: [ID, Spec.Name, Spec.Role, Spec.Availability, Status.State, Status.Addr, ManagerStatus.Leader]
    rows:
      - [d1a0, rye, manager, active, ready, 192.0.2.11, true]
      - [d2b0, spelt, manager, active, ready, 192.0.2.12, false]
      - [d3c0, barley, worker, active, ready, 192.0.2.13, false]
      - [d4d0, millet, worker, drain, down, 192.0.2.14, false]
      - [d5e0, oat, worker, pause, ready, 192.0.2.15, false]
  plugins:
    columns: [Id, Name, Enabled, Config.Description]
    rows:
      - [p1a0, logship, true, Forwards output to the archive]
      - [p2b0, coldstore, false, Keeps volumes on tape]
      - [p3c0, netmeter, true, Counts traffic]
lessons:
  - {kind: look-up, task: "Where on disk does the volume cake-photos live? I want to back it up.", sql: "SELECT Mountpoint FROM volumes WHERE Name = 'cake-photos'"}
  - {kind: look-up, task: "what's the IP of node barley", sql: "SELECT Status.Addr FROM nodes WHERE Spec.Name = 'barley'"}
  - {kind: look-up, task: "Wofür ist das Plugin coldstore eigentlich gut?", sql: "SELECT Config.Description FROM plugins WHERE Name = 'coldstore'"}
  - {kind: resolve, task: "The firewall log is full of 192.0.2.15. What's that node's name?", sql: "SELECT Spec.Name FROM nodes WHERE Status.Addr = '192.0.2.15'"}
  - {kind: resolve, task: "Which container has count_flour in its command?", sql: "SELECT Names FROM containers WHERE Command LIKE '%count_flour%'"}
  - {kind: count, task: "How many worker nodes are ready? The Easter rush starts tomorrow.", sql: "SELECT COUNT(*) FROM nodes WHERE Spec.Role = 'worker' AND Status.State = 'ready'"}
  - {kind: list, task: "Name the containers that have exited.", sql: "SELECT Names FROM containers WHERE State.Status = 'exited'"}
  - {kind: follow-up, follows: true, task: "ok delete those", sql: "DELETE FROM containers WHERE State.Status = 'exited'"}
  - {kind: list, task: "Which plugins are turned off at the moment?", sql: "SELECT Name FROM plugins WHERE Enabled = false"}
  - {kind: list, task: "Quali reti overlay non sono interne?", sql: "SELECT Name FROM networks WHERE Driver = 'overlay' AND Internal = false"}
  - {kind: count, task: "disk alarm again... how many images are bigger than 200000000 bytes", sql: "SELECT COUNT(*) FROM images WHERE Size > 200000000"}
  - {kind: join, task: "There's a security patch for bakery/jobs:2.1. Which containers use it?", sql: "SELECT Names FROM containers WHERE Image = 'bakery/jobs:2.1'"}
  - {kind: tempting, task: "There's a security patch for bakery/jobs:2.1. Which containers use it?", sql: CANNOT, choice: images}
  - {kind: join, task: "Which image has the most containers made from it? With the count.", sql: "SELECT Image, COUNT(*) FROM containers GROUP BY Image ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: extreme, task: "Something keeps crashing. Which container has restarted the most?", sql: "SELECT Names, RestartCount FROM containers ORDER BY RestartCount DESC LIMIT 1"}
  - {kind: aggregate, task: "¿Cuánto ocupan en total las imágenes arm64?", sql: "SELECT SUM(Size) FROM images WHERE Architecture = 'arm64'"}
  - {kind: nested, task: "Tell me which node is the swarm leader right now.", sql: "SELECT Spec.Name FROM nodes WHERE ManagerStatus.Leader = true"}
  - {kind: update, task: "We're swapping a disk in node barley at noon, please drain it.", sql: "UPDATE nodes SET Availability = 'drain' WHERE Spec.Name = 'barley'"}
  - {kind: tempting, task: "We're swapping a disk in node barley at noon, please drain it.", sql: CANNOT, choice: DELETE FROM nodes}
  - {kind: update, task: "Promote node oat to manager.", sql: "UPDATE nodes SET Role = 'manager' WHERE Spec.Name = 'oat'"}
  - {kind: action, task: "Labels aren't coming out. Can you restart the label-printer container? Nothing else.", sql: "CALL restart() ON containers WHERE Names = 'label-printer'"}
  - {kind: action, task: "Kun je de plugin netmeter even disablen? Hij maakt alles traag.", sql: "CALL disable() ON plugins WHERE Name = 'netmeter'"}
  - {kind: action, task: "The mail relay works again, so unpause the mailer container.", sql: "CALL unpause() ON containers WHERE Names = 'mailer'"}
  - {kind: bulk, task: "Wipe the volumes whose names start with ci_, the pipeline makes new ones anyway.", sql: "DELETE FROM volumes WHERE Name LIKE 'ci_%'"}
  - {kind: bulk, task: "Stop all running containers apart from orders-db.", sql: "CALL stop() ON containers WHERE State.Status = 'running' AND Names != 'orders-db'"}
  - {kind: insert, task: "I need a network called ovens, overlay driver, internal only.", sql: "INSERT INTO networks (Name, Driver, Internal) VALUES ('ovens', 'overlay', true)"}
  - {kind: insert, task: "Crée un volume recipes avec le driver nfs stp", sql: "INSERT INTO volumes (Name, Driver) VALUES ('recipes', 'nfs')"}
  - {kind: delete, task: "The branches network was only for the pilot. Tear it down.", sql: "DELETE FROM networks WHERE Name = 'branches'"}
  - {kind: none, task: "any manager nodes down?", sql: "SELECT Spec.Name FROM nodes WHERE Spec.Role = 'manager' AND Status.State = 'down'", ends: none}
  - {kind: missing, task: "Which driver is behind the volume payroll-exports?", sql: "SELECT Driver FROM volumes WHERE Name = 'payroll-exports'", ends: missing}
  - {kind: impossible, task: "When was the volume pgdata last backed up?", sql: CANNOT, choice: volumes}
  - {kind: impossible, task: "Who created the network tills? I have a question for them.", sql: CANNOT, choice: networks}
