#!/bin/sh
# Replaces a datasource of a running Payara with a pool. Run it with no arguments for help.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$(dirname "$0")/bucketpool-install.jar" adopt payara "$@"
