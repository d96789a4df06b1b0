like: math
aliases: math-hard
card: {about: The hardest level of MATH.}
data: {only: Level 5, items: 1324}
