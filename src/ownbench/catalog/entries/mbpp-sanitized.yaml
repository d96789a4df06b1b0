like: mbpp
card: {about: The tasks of MBPP that its authors checked again.}
data: {configs: sanitized, files: {test: sanitized-mbpp.json}, items: 257}
