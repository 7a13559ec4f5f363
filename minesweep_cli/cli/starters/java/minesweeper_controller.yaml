build: javac -encoding UTF-8 -d classes *.java
command: java -Xms16m -XX:+UseSerialGC -cp classes Protocol
