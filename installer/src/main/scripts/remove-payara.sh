#!/bin/sh
# Removes pools, by name, from a running Payara. Run it with no arguments for help.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$(dirname "$0")/bucketpool-install.jar" remove payara "$@"
