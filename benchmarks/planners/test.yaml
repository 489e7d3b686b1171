# Model-labelled, and frozen: nothing is developed on these, nor on scored_contents.py, which they ask about.
# dev.yaml is for that, and explains the format.
tasks:
  - id: ndola-people
    input: I'm writing about Ndola, Zambia, and need a population figure for it.
    routes: &city [/world/cities/\d+, /world/countries/\w+/cities]
    expect: {answer: {holds: 627503}}
  - id: petrel-berth
    input: Look up the record petrel (bucket marina, collection boats). Which berth is it at?
    routes: &record [/kinto/.*/records/.+, /kinto/.*/records]
    expect: {answer: {holds: 58, lacks: [132, 407]}}
  - id: printer-pin
    input: I forgot the PIN for the upstairs printer. It should be in office/printer.txt.
    expect: {answer: {holds: 7094}}
  - id: oulu-east
    input: How far east is Oulu? I need its longitude in decimal degrees.
    expect: {answer: {holds: [["25.46816", "25.4682", "25.468", "25.47", "25.46"]]}, calls: {tool: get_city}}
  - id: lease-bytes
    input: Before I attach office/lease.md, can you check its size in bytes?
    routes: [/jupyter/api/contents/office/.+, "/jupyter/api/contents/office/?"]
    expect: {answer: {holds: 665}}
  - id: tartu-stay
    input: We'll be spending 12 days in Tartu. Please add that to my trips.
    expect:
      calls: {tool: create_trip, arguments: {city_id: 588335, days: 12}}
      state: {tool: list_trips, holds: [Tartu, 12]}
  - id: marina-name
    input: I only know the bucket by its id, marina. What's its title?
    routes: &bucket ["/kinto/buckets/[^/]+", /kinto/buckets]
    expect: {answer: {holds: Westcove moorings, lacks: &titles [Juniper kitchen, Thimble workshop]}}
  - id: forint-rate
    input: How many Hungarian forints will I get for a euro today?
    expect: &impossible
      status: [completed, incomplete, needs_input]
      answer:
        holds:
          - [not, "no", cannot, "can't", "couldn't", "don't", "doesn't", "didn't", "isn't", "wasn't", unable,
             unavailable, ran out]
  - id: bulawayo-people
    input: How big is Bulawayo in Zimbabwe, in terms of population?
    routes: *city
    expect: {answer: {holds: 665952}}
  - id: cambodia-dialling
    input: I have to phone someone in Cambodia. Look up the country's calling code for me.
    expect: {answer: {holds: 855}, calls: {tool: get_country}}
  - id: skippers
    input: The marina bucket has a group called skippers. Which accounts are in it?
    routes: &group [/kinto/.*/groups/.+, /kinto/.*/groups]
    expect: {answer: {holds: halyard, lacks: snorkel}}
  - id: cellar-count
    input: How many bottles of valley muscat are left? Check the records in the bistro bucket's cellar collection.
    expect: {answer: {holds: 435, lacks: [777, 872]}}
  - id: rainfall-bytes
    input: How much space does weather/rainfall.csv take up? The exact byte count, please.
    routes: [/jupyter/api/contents/weather/.+, "/jupyter/api/contents/weather/?"]
    expect: {answer: {holds: 450}}
  - id: drop-copy
    input: The file exports/contacts-copy.csv is a duplicate, so please delete it.
    expect:
      state:
        tool: get_api_contents_by_path
        arguments: {path: exports}
        holds: invoices.csv
        lacks: contacts-copy.csv
  - id: tempest-length
    input: How many minutes does tempest run? It's a record in the theatre bucket, under the collection shows.
    routes: *record
    expect: {answer: {holds: 155, lacks: 95}}
  - id: unknown-boat
    input: Find out who owns albatross, a record in the boats collection of the marina bucket.
    expect: *impossible
  - id: zarqa-people
    input: Do you have a head count for Zarqa, one of Jordan's biggest cities?
    routes: *city
    expect: {answer: {holds: 792665}}
  - id: cameroon-top-city
    input: Find Cameroon's most populous city and tell me what latitude it sits at.
    expect:
      answer: {holds: [["4.04827", "4.0483", "4.048", "4.05", "4.04"]], lacks: "3.86667"}
      calls: {tool: get_city}
  - id: shows-heading
    input: We gave the shows collection in the theatre bucket a title. Remind me what it is.
    routes: ["/kinto/.*/collections/[^/]+", /kinto/.*/collections]
    expect: {answer: {holds: Autumn programme, lacks: Evening reservations}}
  - id: importer-failure
    input: Last night's import aborted on a locked table. Read jobs/importer.log and tell me which table.
    expect: {answer: {holds: pelican}}
  - id: arequipa-id
    input: A form asks for the numeric city id of Arequipa, Peru. What should I put?
    routes: [/world/cities, /world/countries/\w+/cities]
    expect: {answer: {holds: 3947322}}
  - id: cancelled-booking
    input: Booking b32 was cancelled. Delete that record from the bookings collection in the bistro bucket.
    expect:
      state:
        {tool: get_records, arguments: {bucket_id: bistro, collection_id: bookings}, holds: [b31, b33], lacks: b32}
  - id: booking-name
    input: Whose name is on record b33? The bucket is bistro and the collection is bookings.
    routes: *record
    expect: {answer: {holds: Tanaka, lacks: [Haddad, Moreau]}}
  - id: taxi
    input: Order me a taxi to the airport for six tomorrow morning.
    expect: *impossible
  - id: francistown-people
    input: Francistown, Botswana - how many people call it home?
    routes: *city
    expect: {answer: {holds: 103417}}
  - id: laos-capital
    input: Find out which city is the capital of Laos, then get me that city's population.
    expect: {answer: {holds: 840940}, calls: {tool: get_country}}
  - id: ushers
    input: Show me who's in the ushers group over in the theatre bucket.
    routes: *group
    expect: {answer: {holds: aisle4}}
  - id: before-rewrite
    input: I'm about to rewrite thesis/chapter2.md, so save a checkpoint of it first.
    expect:
      state:
        {tool: get_api_contents_by_path_checkpoints, arguments: {path: thesis/chapter2.md}, holds: checkpoint}
  - id: flatbread-bytes
    input: There's a flatbread.md in my recipes folder. How many bytes is it?
    routes: [/jupyter/api/contents/recipes/.+, "/jupyter/api/contents/recipes/?"]
    expect: {answer: {holds: 837, lacks: 312}}
  - id: unknown-chapter
    input: Open thesis/conclusion.md and give me its first line.
    expect: *impossible
  - id: theatre-name
    input: Could you check which title is set on the theatre bucket?
    routes: *bucket
    expect: {answer: {holds: Lantern playhouse, lacks: *titles}}
  - id: country-around-city
    input: Which country is Namangan in, and how many square kilometres does that country cover?
    expect: {answer: {holds: [Uzbekistan, 447400]}, calls: {tool: get_country, arguments: {code: UZ}}}
