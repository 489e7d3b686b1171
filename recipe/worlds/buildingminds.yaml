document: powerplatform/BuildingMindsTwin.swagger.json
tables:
  portfolios:
    columns: [id, title, owner, description]
    rows:
      - [~p1, Core Offices, Halden Capital, Long leases in city centres]
      - [~p2, Core Offices Plus, Halden Capital, Assets bought for repositioning]
      - [~p3, Urban Living, Brightwell Pension, Flats and student housing]
  sites:
    columns: [id, title, typeOfSite, internalId, furtherInformation]
    rows:
      - [~s1, Canal Quarter, Campus, ST-10, Shared district heating]
      - [~s2, Airport Park, Business Park, ST-20, null]
      - [~s3, Linden Gardens, Estate, ST-30, Gate closes at dusk]
  buildings:
    columns: [id, title, internalId, parentId, associatedPortfolioId, responsiblePeopleFullName, typeOfOwnership, typeOfBuilding, constructionYear, yearOfLastRefurbishment, grossArea.value, hasMonumentProtection, numberOfFloors]
    rows:
      - [~b1, Granary House, B-114, ~s1, ~p1, Mara Voss, Freehold, Office, "1908", "2016", 6400, true, 5]
      - [~b2, Meridian Tower, B-120, ~s1, ~p1, Ivo Petrak, Owned, Office, "2004", "2021", 21800, false, 19]
      - [~b3, Meridian Pavilion, B-121, ~s1, ~p2, Ivo Petrak, Leased, Retail, "2006", null, 1900, false, 2]
      - [~b4, Cargo Hall, B-207, ~s2, ~p1, null, Leased, Logistics, "1995", "2010", 14200, false, 1]
      - [~b5, Weavers Court, B-311, ~s3, ~p3, Mara Voss, Owned, Residential, "1926", null, 5100, true, 4]
      - [~b6, Alder Lofts, B-312, ~s3, ~p3, Mara Voss, Part-Ownership, Residential, "2019", null, 7300, false, 8]
  floors:
    columns: [id, title, parentId, typeOfFloor, grossArea.value, furtherInformation]
    rows:
      - [~f1, Vault Level, ~b1, basement, 900, Damp along the east wall]
      - [~f2, Entrance Level, ~b1, ground, 1300, null]
      - [~f3, Sky Deck, ~b2, above, 1050, Badge needed for the lift]
      - [~f4, Garage Level, ~b2, basement, 2400, Twelve charging points]
      - [~f5, Atrium Level, ~b2, ground, 1600, null]
  roofs:
    columns: [id, title, parentId, material, grossArea.value]
    rows: [[~r1, North Pitch, ~b1, Slate, 720], [~r2, Top Terrace, ~b2, Bitumen, 1000], [~r3, Sawtooth, ~b4, Steel, 14500], [~r4, Mansard, ~b5, Slate, 1250]]
  spaces:
    columns: [id, title, parentId, typeOfSpace, grossArea.value, validTo]
    rows:
      - [~x1, Boardroom, ~f3, Meeting, 85, "2030-12-31"]
      - [~x2, Huddle One, ~f3, Meeting, 18, "2026-03-31"]
      - [~x3, Canteen, ~f5, Catering, 420, "2028-06-30"]
      - [~x4, Paper Archive, ~f1, Storage, 260, "2025-12-31"]
      - [~x5, Bike Cage, ~f4, Storage, 110, null]
lessons:
  - {kind: look-up, task: "A tenant is on the phone about a leak. Who looks after Weavers Court?", sql: "SELECT responsiblePeopleFullName FROM buildings WHERE title = 'Weavers Court'"}
  - {kind: look-up, task: "when was meridian tower last done up", sql: "SELECT yearOfLastRefurbishment FROM buildings WHERE title = 'Meridian Tower'"}
  - {kind: look-up, task: "Steht Granary House unter Denkmalschutz? Der Architekt fragt wegen der Fenster.", sql: "SELECT hasMonumentProtection FROM buildings WHERE title = 'Granary House'"}
  - {kind: look-up, task: "Tell me what the Sawtooth roof is made of, the solar people need it by Friday.", sql: "SELECT material FROM roofs WHERE title = 'Sawtooth'"}
  - {kind: resolve, task: "The invoice only says B-207. Which building is that?", sql: "SELECT title FROM buildings WHERE internalId = 'B-207'"}
  - {kind: resolve, task: "How many storeys does Alder Loffts have?", sql: "SELECT numberOfFloors FROM buildings WHERE title = 'Alder Loffts'"}
  - {kind: resolve, task: "Who owns the portfolio that has student housing in its description?", sql: "SELECT owner FROM portfolios WHERE description LIKE '%student housing%'"}
  - {kind: count, task: "How many of our buildings do we just lease? Only the number please.", sql: "SELECT COUNT(*) FROM buildings WHERE typeOfOwnership = 'Leased'"}
  - {kind: list, task: "Planning next year's capex: list the buildings that have never been refurbished.", sql: "SELECT title FROM buildings WHERE yearOfLastRefurbishment IS NULL"}
  - {kind: follow-up, follows: true, task: "just the residential ones", sql: "SELECT title FROM buildings WHERE yearOfLastRefurbishment IS NULL AND typeOfBuilding = 'Residential'"}
  - {kind: list, task: "Any buildings with nobody responsible for them?", sql: "SELECT title FROM buildings WHERE responsiblePeopleFullName IS NULL"}
  - {kind: count, task: "Combien de bâtiments ont plus de 4 étages et ne sont pas classés monument historique ?", sql: "SELECT COUNT(*) FROM buildings WHERE numberOfFloors > 4 AND hasMonumentProtection = false"}
  - {kind: list, task: "Which spaces are only valid until some time before 1 January 2027?", sql: "SELECT title FROM spaces WHERE validTo < '2027-01-01'"}
  - {kind: list, task: "we need room for an offsite, which meeting spaces are at least 50 m2", sql: "SELECT title FROM spaces WHERE typeOfSpace = 'Meeting' AND grossArea.value >= 50"}
  - {kind: join, task: "Give me the buildings in Urban Living.", sql: "SELECT title FROM buildings WHERE associated_portfolio = 'Urban Living'"}
  - {kind: join, task: "Which portfolio holds the most buildings? It's for the board slide.", sql: "SELECT associated_portfolio, COUNT(*) FROM buildings GROUP BY associated_portfolio ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: tempting, task: "Which portfolio holds the most buildings? It's for the board slide.", sql: CANNOT, choice: portfolios}
  - {kind: join, task: "Who is the owner of the portfolio that Cargo Hall is in?", sql: "SELECT associated_portfolio.owner FROM buildings WHERE title = 'Cargo Hall'"}
  - {kind: join, task: "The courier is lost. What floor is the Canteen space on?", sql: "SELECT parent FROM spaces WHERE title = 'Canteen'"}
  - {kind: join, task: "¿Qué plantas (floors) de Meridian Tower son sótano?", sql: "SELECT title FROM floors WHERE parent = 'Meridian Tower' AND typeOfFloor = 'basement'"}
  - {kind: extreme, task: "Top 3 buildings by gross area, please, with their areas", sql: "SELECT title, grossArea.value FROM buildings ORDER BY grossArea.value DESC LIMIT 3"}
  - {kind: extreme, task: "Pub quiz at the office tonight: what's our oldest building?", sql: "SELECT title FROM buildings ORDER BY constructionYear LIMIT 1"}
  - {kind: aggregate, task: "The roofer wants to quote. How much slate roof area do we have altogether?", sql: "SELECT SUM(grossArea.value) FROM roofs WHERE material = 'Slate'"}
  - {kind: aggregate, task: "Average number of floors across the buildings that aren't heritage protected?", sql: "SELECT AVG(numberOfFloors) FROM buildings WHERE hasMonumentProtection = false"}
  - {kind: nested, task: "Hoe groot is de Paper Archive?", sql: "SELECT grossArea.value FROM spaces WHERE title = 'Paper Archive'"}
  - {kind: tempting, task: "A tenant is on the phone about a leak. Who looks after Weavers Court?", sql: CANNOT, choice: portfolios}
  - {kind: none, task: "Does Ivo Petrak manage any residential buildings? Name them if so.", sql: "SELECT title FROM buildings WHERE responsiblePeopleFullName = 'Ivo Petrak' AND typeOfBuilding = 'Residential'", ends: none}
  - {kind: missing, task: "What year was the building Falcon Plaza built?", sql: "SELECT constructionYear FROM buildings WHERE title = 'Falcon Plaza'", ends: missing}
  - {kind: impossible, task: "How much electricity did Meridian Tower use last winter?", sql: CANNOT, choice: buildings}
  - {kind: impossible, task: "What monthly rent does the Canteen space bring in?", sql: CANNOT, choice: spaces}
  - {kind: impossible, task: "Which buildings were refurbished less than 20 years after they were built?", sql: CANNOT, choice: buildings}
