#!/bin/sh
# Installs the adapter, and a pool for each properties file, into WildFly. Run it with no arguments for help.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$(dirname "$0")/bucketpool-install.jar" install wildfly "$@"
