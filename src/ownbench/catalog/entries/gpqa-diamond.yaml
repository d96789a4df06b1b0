like: gpqa
card: {about: The part of GPQA that experts agree on and others get wrong.}
data: {only: diamond, items: 198}
