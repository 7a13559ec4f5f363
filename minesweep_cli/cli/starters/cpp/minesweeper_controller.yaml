build: c++ -std=c++17 -O2 -o bot bot.cpp protocol.cpp
command: ./bot
