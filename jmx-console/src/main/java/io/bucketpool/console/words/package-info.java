/** What the command line and the tab both say of a reading. Nothing here calls a server. */
@NullMarked
package io.bucketpool.console.words;

import org.jspecify.annotations.NullMarked;
