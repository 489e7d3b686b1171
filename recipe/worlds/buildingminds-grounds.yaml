document: powerplatform/BuildingMindsTwin.swagger.json
tables:
  portfolios:
    columns: [id, title, owner]
    rows: [[~p1, Land Bank, Tessel Holding], [~p2, Retail North, Corvid Trust], [~p3, Retail South, Corvid Trust]]
  sites:
    columns: [id, title, typeOfSite, internalId]
    rows: [[~s1, Brickfields, Industrial, K-1], [~s2, Market Cross, Retail Park, K-2], [~s3, Heron Quay, Mixed Use, K-3]]
  lands:
    columns: [id, title, parentId, associatedPortfolioId, plotNumber, grossArea.value, admissableSiteOccupancyIndex, actualSiteOccupancyIndex, validFrom, furtherInformation]
    rows:
      - [~l1, Clay Pit, ~s1, ~p1, [14/2, 14/3], 18500, 0.6, 0.1, "2012-05-01", Soil needs decontaminating]
      - [~l2, Clay Pit East, ~s1, ~p1, [15/1], 4200, 0.6, 0.0, "2021-09-15", null]
      - [~l3, Corn Exchange Lot, ~s2, ~p2, [203/7], 3100, 0.8, 0.85, "2008-01-10", Footpath crosses the corner]
      - [~l4, Ferry Meadow, ~s3, ~p1, [88/4], 9600, 0.3, 0.05, "2023-03-01", Floods most springs]
      - [~l5, Boatyard, ~s3, ~p3, [88/9], 2700, 0.7, 0.55, "2017-11-20", null]
  outsideareas:
    columns: [id, title, parentId, typeOfOutsideArea, grossArea.value, changedBy, furtherInformation]
    rows:
      - [~o1, Lorry Yard, ~s1, pavedArea, 5200, Pia Lorenz, Potholes by the gate]
      - [~o2, Customer Parking, ~s2, pavedArea, 3400, Pia Lorenz, null]
      - [~o3, Rose Beds, ~s2, greenArea, 240, Karl Osei, Watered by a timer]
      - [~o4, Promenade, ~s3, pavedArea, 900, Karl Osei, null]
      - [~o5, Orchard, ~s3, greenArea, 1800, Pia Lorenz, Beehives kept here]
      - [~o6, Dog Lawn, ~s3, greenArea, 650, Pia Lorenz, null]
  facades:
    columns: [id, title, material, grossArea.value, internalId, changedOn]
    rows:
      - [~f1, Arcade Front, Glass, 780, FA-31, "2025-04-02"]
      - [~f2, Arcade Rear, Brick, 820, FA-32, "2023-08-17"]
      - [~f3, Kiln Gable, Brick, 310, FA-40, "2024-12-05"]
      - [~f4, River Face, Glass, 1450, FA-55, "2025-01-23"]
      - [~f5, Boathouse Wall, Timber, 190, FA-56, "2022-06-30"]
lessons:
  - {kind: look-up, task: "What's Kiln Gable clad in?", sql: "SELECT material FROM facades WHERE title = 'Kiln Gable'"}
  - {kind: look-up, task: "The figures for Rose Beds look off to me. Who edited it last?", sql: "SELECT changedBy FROM outsideareas WHERE title = 'Rose Beds'"}
  - {kind: look-up, task: "What site occupancy are we allowed on Ferry Meadow? Not the current one.", sql: "SELECT admissableSiteOccupancyIndex FROM lands WHERE title = 'Ferry Meadow'"}
  - {kind: resolve, task: "The notary's letter mentions plot 88/9. Which piece of land is that?", sql: "SELECT title FROM lands WHERE plotNumber = '88/9'"}
  - {kind: resolve, task: "how big is the outside area with the beehives", sql: "SELECT grossArea.value FROM outsideareas WHERE furtherInformation LIKE '%beehives%'"}
  - {kind: resolve, task: "Di che materiale è FA-55?", sql: "SELECT material FROM facades WHERE internalId = 'FA-55'"}
  - {kind: list, task: "Snow is forecast, so send me the paved outside areas.", sql: "SELECT title FROM outsideareas WHERE typeOfOutsideArea = 'pavedArea'"}
  - {kind: follow-up, follows: true, task: "drop anything under 1000 square metres from that list", sql: "SELECT title FROM outsideareas WHERE typeOfOutsideArea = 'pavedArea' AND grossArea.value >= 1000"}
  - {kind: count, task: "How many facades are neither glass nor timber?", sql: "SELECT COUNT(*) FROM facades WHERE material NOT IN ('Glass', 'Timber')"}
  - {kind: list, task: "Looking for room to build: lands over 5000 m2 with an actual site occupancy below 0.2?", sql: "SELECT title FROM lands WHERE grossArea.value > 5000 AND actualSiteOccupancyIndex < 0.2"}
  - {kind: list, task: "Welche Fassaden wurden nach dem 1. Januar 2025 geändert? Brauche das fürs Protokoll.", sql: "SELECT title FROM facades WHERE changedOn > '2025-01-01'"}
  - {kind: join, task: "Which portfolio is the Boatyard booked under?", sql: "SELECT associated_portfolio FROM lands WHERE title = 'Boatyard'"}
  - {kind: join, task: "List the lands in portfolios whose owner is Corvid Trust. Their auditor is waiting.", sql: "SELECT title FROM lands WHERE associated_portfolio.owner = 'Corvid Trust'"}
  - {kind: join, task: "Which site has the most outside areas?", sql: "SELECT parent, COUNT(*) FROM outsideareas GROUP BY parent ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: aggregate, task: "The gardener bills by the metre. Total size of the green outside areas at Heron Quay?", sql: "SELECT SUM(grossArea.value) FROM outsideareas WHERE typeOfOutsideArea = 'greenArea' AND parent = 'Heron Quay'"}
  - {kind: aggregate, task: "facade area per material pls", sql: "SELECT material, SUM(grossArea.value) FROM facades GROUP BY material"}
  - {kind: extreme, task: "Land Bank の中で一番小さい土地 (land) はどれですか？", sql: "SELECT title FROM lands WHERE associated_portfolio = 'Land Bank' ORDER BY grossArea.value LIMIT 1"}
  - {kind: nested, task: "Give me the plot numbers of Clay Pit for the tax form.", sql: "SELECT plotNumber FROM lands WHERE title = 'Clay Pit'"}
  - {kind: none, task: "Do we have brick facades bigger than 1000? Which ones?", sql: "SELECT title FROM facades WHERE material = 'Brick' AND grossArea.value > 1000", ends: none}
  - {kind: missing, task: "What type of site is Juniper Hill?", sql: "SELECT typeOfSite FROM sites WHERE title = 'Juniper Hill'", ends: missing}
  - {kind: impossible, task: "On which lands is the actual site occupancy index higher than the admissible one?", sql: CANNOT, choice: lands}
  - {kind: impossible, task: "Which company cleans the River Face facade?", sql: CANNOT, choice: facades}
