command: node protocol.mjs
