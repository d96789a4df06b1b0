# The ownbench demo: route support requests to one of five teams.
# The requests in tickets.csv and their labels are model-written, not real traffic.

candidates:
  keywords:
    model: python:router.py:route
    prompt: "{{ input }}"  # the bare request, without the instructions below
    controlled: true
    price: 0
  smollm2-135m:
    model: hf:HuggingFaceTB/SmolLM2-135M-Instruct
    params: {max_tokens: 16, stop: ["\n", "."]}
    controlled: true
    licence: apache-2.0
    price: 0
  smollm2-360m:
    model: hf:HuggingFaceTB/SmolLM2-360M-Instruct
    params: {max_tokens: 16, stop: ["\n", "."]}
    controlled: true
    licence: apache-2.0
    price: 0

benchmarks:
  support:
    data: tickets.csv
    scorer: choice  # the one label that the answer names
    prompt: |-
      Classify each support request as one of: {{ labels }}.

      Request: There is a fee on my statement that I do not recognise.
      Category: billing

      Request: The courier has not come yet.
      Category: delivery

      Request: I forgot my password.
      Category: account

      Request: I want to send this sweater back.
      Category: returns

      Request: The app closes as soon as I open it.
      Category: technical

      Request: When will my order get here?
      Category: delivery

      Request: Please change the name on my profile.
      Category: account

      Request: The page shows an error and will not load.
      Category: technical

      Request: Why did you charge my card again?
      Category: billing

      Request: These do not fit, can I swap them?
      Category: returns

      Reply with the category of this request and nothing else.
      Request: {{ input }}
      Category:

decision:
  prefer: [cost, latency]
  margin: 0.03
