build: javac -encoding UTF-8 -d classes *.java
command: java -Xms16m -Xmx1g -XX:+UseSerialGC -cp classes Protocol
