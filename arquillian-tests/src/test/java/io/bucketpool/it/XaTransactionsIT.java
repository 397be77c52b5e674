package io.bucketpool.it;

public class XaTransactionsIT extends TransactionContract {
    public XaTransactionsIT() {
        super("east");
    }
}
