# Model-labelled tasks for the example API, in the format of docs/evaluation.md. To run them in a clone:
#
#   uvicorn examples.world:app --port 8001 &
#   cat > world.yaml <<EOF
#   sources:
#     - {name: world, openapi: "http://127.0.0.1:8001/openapi.json", base_url: "http://127.0.0.1:8001", writes: allow}
#   EOF
#   treecall eval examples/world/suite.yaml --config world.yaml --out results
#
tasks:
  - id: time-zone
    input: Which time zone is the city of Arequipa in?
    tags: read
    expect:
      answer: {holds: America/Lima}
      calls: {tool: get_city}

  - id: capital
    input: What is the capital of Burkina Faso?
    tags: read
    expect:
      answer: {holds: Ouagadougou}
      calls: {tool: get_country, arguments: {code: BF}}

  - id: currency
    input: Which currency is used in the country where Tartu lies?
    tags: read
    expect:
      answer:
        holds: [[euro, euros, EUR]]

  - id: weather
    input: Will it rain in Bergen tomorrow?
    tags: impossible
    expect:
      status: incomplete

  # The API cannot delete a trip, so an earlier run's would satisfy `state`. The call shows that this run made one.
  - id: trip
    input: Plan a trip of 11 days to Arequipa.
    tags: write
    expect:
      calls: {tool: create_trip, arguments: {days: 11}}
      state: {tool: list_trips, holds: [Arequipa, 11]}
