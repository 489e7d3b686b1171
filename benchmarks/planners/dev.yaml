# Model-labelled, in the format of test.yaml. Prompts and planners are developed on these alone.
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
