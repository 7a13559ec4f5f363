layouts:
  - grid: ["..*"]
  - grid: ["...*"]
  - grid: ["....*"]
  - grid: [".....*"]
  - grid: ["......*"]
