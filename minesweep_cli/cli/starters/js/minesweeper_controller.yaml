command: node --stack-trace-limit=4 protocol.mjs
