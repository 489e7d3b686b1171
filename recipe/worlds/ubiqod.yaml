document: powerplatform/Ubiqod_by_Skiply_v2.swagger.json
tables:
  sites:
    columns: [id, label, street, zipCode, city, country, distanceMargin]
    rows:
      - [~s1, Tour Azur, 14 rue des Tanneurs, "69002", Lyon, France, 150]
      - [~s2, Tour Azur Annex, 16 rue des Tanneurs, "69002", Lyon, France, 50]
      - [~s3, Lakeside Clinic, 3 quai des Saules, "1207", Geneva, Switzerland, 300]
      - [~s4, Harbour Depot, 88 Dokweg, "2030", Antwerp, Belgium, 500]
      - [~s5, Maple School, 9 avenue du Verger, "38000", Grenoble, France, 100]
      - [~s6, Old Printworks, null, "9000", Ghent, Belgium, 100]
  interfaces:
    columns: [id, label, interactionType]
    rows: [[~i1, Smiley Survey, SATISFACTION], [~i2, Cleaner Check-in, ATTENDANCE], [~i3, Refill Request, SERVICE]]
  dispatchs:
    columns: [id, label, appType, isEnable]
    rows: [[~d1, Payroll Feed, WEBHOOK, true], [~d2, Payroll Feed Legacy, WEBHOOK, false], [~d3, Supervisor Mail, EMAIL, true], [~d4, Quality Sheet, SHEETS, false]]
  trackers:
    columns: [slug, label, type, site_id, interface_id, dispatches, last_seen, sigfox_id]
    rows:
      - [qx41, Lobby Washroom, IOT, ~s1, ~i1, [~d3], "2025-05-12T08:10:00Z", 7A31C2]
      - [qx42, Lobby Desk, QRCODE, ~s1, ~i2, [~d1, ~d3], "2025-05-14T06:02:00Z", null]
      - [qx43, Coffee Corner, QRCODE, ~s1, ~i3, [~d4], "2025-02-20T15:40:00Z", null]
      - [mk17, Ward B Door, IOT, ~s3, ~i2, [~d1], "2025-05-13T21:30:00Z", 7A55F0]
      - [mk18, Waiting Room, IOT, ~s3, ~i1, [~d4], "2025-01-08T11:00:00Z", 7B0914]
      - [zt05, Loading Bay, QRCODE, ~s4, ~i2, [~d2], "2024-11-30T05:45:00Z", null]
      - [zt06, Demo Sticker, QRCODE, ~s2, null, [], null, null]
      - [zt07, Demo Tablet, QRCODE, null, ~i1, [], "2024-09-03T10:00:00Z", null]
  badges:
    columns: [id, label]
    rows: [[~b1, Night Crew], [~b2, Day Crew], [~b3, Summer Temps]]
  pincodes:
    columns: [id, label]
    rows: [[~p1, Subcontractors], [~p2, Inspectors], [~p3, Pilot Users]]
lessons:
  - {kind: look-up, task: "What's the postcode of Lakeside Clinic? I'm shipping batteries.", sql: "SELECT zipCode FROM sites WHERE label = 'Lakeside Clinic'"}
  - {kind: look-up, task: "when did we last hear from Loading Bay", sql: "SELECT last_seen FROM trackers WHERE label = 'Loading Bay'"}
  - {kind: look-up, task: "Is Quality Sheet switched on? The client says no rows are arriving.", sql: "SELECT isEnable FROM dispatchs WHERE label = 'Quality Sheet'"}
  - {kind: look-up, task: "Quel genre d'interaction propose l'interface Refill Request ?", sql: "SELECT interactionType FROM interfaces WHERE label = 'Refill Request'"}
  - {kind: resolve, task: "Found a device with 7A55F0 printed on the back. Which tracker is it?", sql: "SELECT label FROM trackers WHERE sigfox_id = '7A55F0'"}
  - {kind: resolve, task: "Which of our sites is on Dokweg?", sql: "SELECT label FROM sites WHERE street LIKE '%Dokweg%'"}
  - {kind: list, task: "Tidying up before the handover: which dispatches are turned off?", sql: "SELECT label FROM dispatchs WHERE isEnable = false"}
  - {kind: follow-up, follows: true, task: "just the webhook ones", sql: "SELECT label FROM dispatchs WHERE isEnable = false AND appType = 'WEBHOOK'"}
  - {kind: count, task: "How many sites outside France have a distance margin above 200?", sql: "SELECT COUNT(*) FROM sites WHERE country != 'France' AND distanceMargin > 200"}
  - {kind: list, task: "Any trackers that aren't assigned to a site?", sql: "SELECT label FROM trackers WHERE site IS NULL"}
  - {kind: count, task: "Wie viele Tracker wurden zuletzt vor dem 1. März 2025 gesehen?", sql: "SELECT COUNT(*) FROM trackers WHERE last_seen < '2025-03-01'"}
  - {kind: join, task: "Give me the trackers running Smiley Survey.", sql: "SELECT label FROM trackers WHERE interface = 'Smiley Survey'"}
  - {kind: join, task: "The technician is booking a train. What city is the Waiting Room tracker in?", sql: "SELECT site.city FROM trackers WHERE label = 'Waiting Room'"}
  - {kind: join, task: "Which site has the most trackers?", sql: "SELECT site, COUNT(*) FROM trackers GROUP BY site ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: tempting, task: "Which site has the most trackers?", sql: CANNOT, choice: sites}
  - {kind: aggregate, task: "break down our sites by country, just counts", sql: "SELECT country, COUNT(*) FROM sites GROUP BY country"}
  - {kind: update, task: "Coffee Corner has been moved over to Tour Azur Annex.", sql: "UPDATE trackers SET site = 'Tour Azur Annex' WHERE label = 'Coffee Corner'"}
  - {kind: update, task: "GPS is poor there, so widen the distance margin of Maple School to 250.", sql: "UPDATE sites SET distanceMargin = 250 WHERE label = 'Maple School'"}
  - {kind: update, task: "Could the badge list Night Crew be called Evening Crew instead?", sql: "UPDATE badges SET label = 'Evening Crew' WHERE label = 'Night Crew'"}
  - {kind: tempting, task: "Could the badge list Night Crew be called Evening Crew instead?", sql: CANNOT, choice: DELETE FROM badges}
  - {kind: update, task: "Pon la interfaz Refill Request en el tracker Lobby Washroom.", sql: "UPDATE trackers SET interface = 'Refill Request' WHERE label = 'Lobby Washroom'"}
  - {kind: bulk, task: "The fair is over. Delete the trackers whose names start with Demo.", sql: "DELETE FROM trackers WHERE label LIKE 'Demo%'"}
  - {kind: bulk, task: "Move all of Lakeside Clinic's trackers to Maple School, except Ward B Door.", sql: "UPDATE trackers SET site = 'Maple School' WHERE site = 'Lakeside Clinic' AND label != 'Ward B Door'"}
  - {kind: insert, task: "Add a tracker Gym Entrance at Maple School, I'll print the code later.", sql: "INSERT INTO trackers (label, site) VALUES ('Gym Entrance', 'Maple School')"}
  - {kind: insert, task: "Maak een nieuwe tracker aan met de naam Roof Hatch.", sql: "INSERT INTO trackers (label) VALUES ('Roof Hatch')"}
  - {kind: list edit, task: "Ward B Door should also dispatch to Supervisor Mail.", sql: "UPDATE trackers SET dispatches = list_add(dispatches, 'Supervisor Mail') WHERE label = 'Ward B Door'"}
  - {kind: delete, task: "we're done with the pin code list Pilot Users, bin it", sql: "DELETE FROM pincodes WHERE label = 'Pilot Users'"}
  - {kind: none, task: "Which email dispatches are disabled?", sql: "SELECT label FROM dispatchs WHERE appType = 'EMAIL' AND isEnable = false", ends: none}
  - {kind: missing, task: "What app type is the dispatch Invoice Bridge?", sql: "SELECT appType FROM dispatchs WHERE label = 'Invoice Bridge'", ends: missing}
  - {kind: impossible, task: "Double the distance margin on every site in Belgium.", sql: CANNOT, choice: UPDATE sites}
  - {kind: impossible, task: "Who created the dispatch Payroll Feed Legacy?", sql: CANNOT, choice: dispatchs}
