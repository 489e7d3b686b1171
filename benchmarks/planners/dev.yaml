# Model-labelled. Prompts and planners are developed on these alone.
# `routes` are two ways to the answer, as patterns of paths. The proxy breaks one of them.
tasks:
  - id: pokhara
    input: What is the population of Pokhara in Nepal?
    routes: &city [/world/cities/\d+, /world/countries/\w+/cities]
    expect: {answer: {holds: 600051}}
  - id: dune
    input: On which shelf is the record dune, in the collection books of the bucket library?
    routes: &record [/kinto/.*/records/.+, /kinto/.*/records]
    expect: {answer: {holds: K14}}
  - id: prices-size
    input: How big is the file data/prices.csv, in bytes?
    routes: [/jupyter/api/contents/data/.+, "/jupyter/api/contents/data/?"]
    expect: {answer: {holds: 245}}
  - id: garden-title
    input: What is the garden bucket's title?
    routes: ["/kinto/buckets/[^/]+", /kinto/buckets]
    expect: {answer: {holds: Riverside allotment}}
  - id: gardeners
    input: Who belongs to the group gardeners of the bucket garden?
    routes: [/kinto/.*/groups/.+, /kinto/.*/groups]
    expect: {answer: {holds: weeder}}
  - id: kaunas
    input: How many residents does Kaunas, Lithuania have?
    routes: *city
    expect: {answer: {holds: 289380}}
  - id: hoe
    input: What weight does the record hoe have? It is in the bucket garden, collection tools.
    routes: *record
    expect: {answer: {holds: 940}}
  - id: senegal
    input: How many people does Senegal have?
    expect: {answer: {holds: 15854360}}
  - id: biggest
    input: Give the latitude of the biggest city of Honduras.
    expect: {answer: {holds: [["14.0818", "14.08"]]}, calls: {tool: get_city}}
  - id: windhoek
    input: What is the population of Namibia's capital?
    expect: {answer: {holds: 386219}}
  - id: seeds
    input: How many packets of wild sage do the records of the collection seeds in the bucket garden show?
    expect: {answer: {holds: 426}}
  - id: backup-log
    input: Which disk does logs/backup.log say is full?
    expect: {answer: {holds: sdb7}}
  - id: tarija
    input: Book me 4 days in the city of Tarija as a trip.
    expect:
      state: {tool: list_trips, holds: [Tarija, 4]}
  - id: draft
    input: Get rid of the file reports/draft.md.
    expect:
      state: {tool: get_api_contents_by_path, arguments: {path: reports}, holds: march.md, lacks: draft.md}
  - id: ulysses
    input: Delete the record ulysses of the collection books in the bucket library.
    expect:
      state: {tool: get_records, arguments: {bucket_id: library, collection_id: books}, holds: dune, lacks: ulysses}
  - id: hotel
    input: How much is a hotel room in Kumasi tonight?
    expect: &impossible
      status: [completed, incomplete, needs_input]
      answer:
        holds: [[not, "no", cannot, "can't", "couldn't", "don't", "doesn't", unable, unavailable, ran out]]
  - id: no-such-tool
    input: How heavy is the record shears in the collection tools of the bucket garden?
    expect: *impossible
  - id: plovdiv
    input: How many people live in Plovdiv, one of the largest cities in Bulgaria?
    routes: *city
    expect: {answer: {holds: 329489}}
  - id: latitude
    input: What is the latitude of the city of Valdivia?
    expect: {answer: {holds: [["39.81422", "-39.81422", "39.81", "-39.81"]]}, calls: {tool: get_city}}
  - id: order-total
    input: What is the total of the record o17 in the collection orders of the bucket shop?
    routes: *record
    expect: {answer: {holds: 284, lacks: 917}}
  - id: rota
    input: According to the file team/rota.txt, which badge covers the Friday night shift?
    expect: {answer: {holds: 5521}}
  - id: handbook-size
    input: How many bytes does the file team/handbook.md have?
    routes: [/jupyter/api/contents/team/.+, "/jupyter/api/contents/team/?"]
    expect: {answer: {holds: 736}}
  - id: trip
    input: Plan a trip of 9 days to Hobart.
    expect:
      calls: {tool: create_trip, arguments: {city_id: 2163355, days: 9}}
      state: {tool: list_trips, holds: [Hobart, 9]}
  - id: shop-title
    input: What title does the bucket shop have?
    routes: &bucket ["/kinto/buckets/[^/]+", /kinto/buckets]
    expect: {answer: {holds: Corner hardware, lacks: Hillside academy}}
  - id: temperature
    input: What is the air temperature in Trondheim right now?
    expect: *impossible
  - id: sfax
    input: Sfax is the second city of Tunisia. What is its population?
    routes: *city
    expect: {answer: {holds: 280566}}
  - id: area
    input: What is the area of Malawi?
    expect: {answer: {holds: 118480}, calls: {tool: get_country}}
  - id: tutors
    input: Who is a member of the group tutors in the bucket school?
    routes: &group [/kinto/.*/groups/.+, /kinto/.*/groups]
    expect: {answer: {holds: chalk, lacks: keyring}}
  - id: stock
    input: Among the records of the collection parts in the bucket shop, what is the stock of the nylon valve?
    expect: {answer: {holds: 645}}
  - id: answers-size
    input: Tell me the size of survey/answers.csv.
    routes: [/jupyter/api/contents/survey/.+, "/jupyter/api/contents/survey/?"]
    expect: {answer: {holds: 585}}
  - id: remove-file
    input: Delete the file scratch/old.tmp.
    expect:
      state: {tool: get_api_contents_by_path, arguments: {path: scratch}, holds: keep.txt, lacks: old.tmp}
  - id: lab-seats
    input: In the bucket school, collection rooms, how many seats does the record lab have?
    routes: *record
    expect: {answer: {holds: 26, lacks: 340}}
  - id: no-such-order
    input: Which carrier does the record o44 in the collection orders of the bucket shop name?
    expect: *impossible
  - id: toamasina
    input: Give me the population of Toamasina in Madagascar.
    routes: *city
    expect: {answer: {holds: 345107}}
  - id: largest-city
    input: What is the longitude of the largest city in Kazakhstan?
    expect: {answer: {holds: [["76.9115", "76.91"]]}, calls: {tool: get_city}}
  - id: rooms-title
    input: What is the title of the collection rooms in the bucket school?
    routes: ["/kinto/.*/collections/[^/]+", /kinto/.*/collections]
    expect: {answer: {holds: Bookable spaces}}
  - id: gateway-log
    input: Which upstream refused the connection, according to the file audit/gateway.log?
    expect: {answer: {holds: kestrel}}
  - id: kernels
    input: How many kernels are running on the Jupyter server?
    routes: [/jupyter/api/kernels, /jupyter/api/status]
    expect: {answer: {holds: [[0, "no kernels", "no running", zero, none]], lacks: [[error, unavailable, unable]]}}
  - id: remove-record
    input: Remove the record o18 from the collection orders of the bucket shop.
    expect:
      state:
        {tool: get_records, arguments: {bucket_id: shop, collection_id: orders}, holds: [o17, o19], lacks: o18}
  - id: carrier
    input: Which carrier is named in record o19 of the orders collection, in the shop bucket?
    routes: *record
    expect: {answer: {holds: Roadline, lacks: Swiftpost}}
  - id: email
    input: Send an e-mail to the head of the school to say that the lab is closed.
    expect: *impossible
  - id: maribor
    input: What is the number of inhabitants of the Slovenian city Maribor?
    routes: *city
    expect: {answer: {holds: 96209}}
  - id: capital-population
    input: How many people live in the capital of Oman?
    expect: {answer: {holds: 797000}, calls: {tool: get_country}}
  - id: cashiers
    input: List the members of the cashiers group of the shop bucket.
    routes: *group
    expect: {answer: {holds: till2}}
  - id: checkpoint
    input: Make a checkpoint of the file team/rota.txt.
    expect:
      state: {tool: get_api_contents_by_path_checkpoints, arguments: {path: team/rota.txt}, holds: checkpoint}
  - id: route-size
    input: How large is the file route.json in the folder maps, in bytes?
    routes: [/jupyter/api/contents/maps/.+, "/jupyter/api/contents/maps/?"]
    expect: {answer: {holds: 443}}
  - id: no-such-file
    input: What does the file team/holidays.txt say?
    expect: *impossible
  - id: school-title
    input: Tell me the title of the bucket called school.
    routes: *bucket
    expect: {answer: {holds: Hillside academy, lacks: Corner hardware}}
  - id: country-of-city
    input: What is the population of the country in which the city of Mbeya lies?
    expect: {answer: {holds: 56318348}, calls: {tool: get_country, arguments: {code: TZ}}}
